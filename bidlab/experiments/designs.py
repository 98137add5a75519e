"""From the names that the command knows to a mechanism."""

from dataclasses import fields, replace
from typing import Any, Literal

from auctions import (
    CCA,
    MLCCA,
    MLHCA,
    Instance,
    MainEconomy,
    Mechanism,
    MixedTraining,
    ProfitMaxBids,
    RaisedBids,
    presets,
    sats,
)
from bidlab.experiments.price_rules import PriceSettings

_MECHANISMS: dict[str, type[Mechanism]] = {"cca": CCA, "ml-cca": MLCCA, "mlhca": MLHCA}
_SUPPLEMENTARY = {"raised": RaisedBids(), "profit-max": ProfitMaxBids()}
_FLAGS = {"bridge_bid": "--no-bridge-bid", "economies": "--no-marginal-economies"}


class Design(PriceSettings):
    """A mechanism and its settings. None leaves a setting to the mechanism or the preset."""

    clock_rounds: int | None = None
    ml_rounds: int | None = None
    value_rounds: int | None = None
    groups: bool = True
    bridge_bid: bool = True
    marginal_economies: bool = True
    supplementary: Literal["raised", "profit-max"] | None = None
    payments: Literal["vcg", "vcg-nearest", "pay-as-bid"] = "vcg"

    def build(self, instance: Instance) -> Mechanism:
        """Return the mechanism. Only presets and the increment rule look past the market."""
        kind = _MECHANISMS[self.mechanism]
        changes: dict[str, Any] = {
            "clock_rounds": self.clock_rounds,
            "ml_rounds": self.ml_rounds,
            "value_rounds": self.value_rounds,
            "bridge_bid": None if self.bridge_bid else False,
            "economies": None if self.marginal_economies else MainEconomy(),
            "supplementary": self.supplementary and _SUPPLEMENTARY[self.supplementary],
            "payments": self.payments,
        }
        changes = self.price_slots(instance) | {k: v for k, v in changes.items() if v is not None}
        if lacking := changes.keys() - {field.name for field in fields(kind)}:
            flag = _FLAGS.get(min(lacking), "--" + min(lacking).replace("_", "-"))
            raise ValueError(f"{self.mechanism} has no use for {flag}")
        if self.preset is None:
            return kind(**changes, learner=MixedTraining(groups=self.groups))  # type: ignore[call-arg]
        if not isinstance(instance, sats.SatsInstance):
            raise ValueError("--preset paper has settings for the SATS domains only")
        return replace(presets.paper(self.mechanism, instance), **changes)
