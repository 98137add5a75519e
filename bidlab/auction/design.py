"""From the names that the command knows to a mechanism."""

from dataclasses import fields, replace
from typing import Any

from pydantic import PositiveFloat, field_validator

from _bidlab.extras import import_extra
from auctions import (
    BOCA,
    CCA,
    GARP,
    MLCA,
    MLCCA,
    MLHCA,
    Enumeration,
    ExactTraining,
    FinalCap,
    Instance,
    IntermediateCap,
    MainEconomy,
    Mechanism,
    Milp,
    Optimiser,
    Points,
    ProfitMaxBids,
    RaisedBids,
    RandomSearch,
    RelativeCap,
    RevealedPreference,
    presets,
    sats,
)
from bidlab.auction.price_rules import WITHOUT_CLOCK, PriceSettings
from bidlab.catalogue import OptimiserName, PaymentsName, SupplementaryName

_MECHANISMS: dict[str, type[Mechanism]] = {
    "cca": CCA,
    "ml-cca": MLCCA,
    "mlhca": MLHCA,
    "mlca": MLCA,
    "boca": BOCA,
    "random": RandomSearch,
}
_SUPPLEMENTARY = {"raised": RaisedBids(), "profit-max": ProfitMaxBids()}
_ACTIVITY_RULES = {
    "points": Points(),
    "revealed-preference": RevealedPreference(),
    "garp": GARP(),
    "final-cap": FinalCap(),
    "relative-cap": RelativeCap(),
    "intermediate-cap": IntermediateCap(),
}
_FLAGS = {
    "bridge_bid": "--no-bridge-bid",
    "economies": "--no-marginal-economies",
    "learner": "--no-groups",
}
# Every mechanism could take some of these, but they mean nothing without demand queries.
_NEED_CLOCK = (
    *("price_rule", "ml_price_rule", "start_price", "increment", "low", "high", "ascending"),
    *("supplementary", "activity_rules", "training_optimiser"),
)


class Design(PriceSettings):
    """A mechanism and its settings. None leaves a setting to the mechanism or the preset."""

    clock_rounds: int | None = None
    ml_rounds: int | None = None
    value_rounds: int | None = None
    random_rounds: int | None = None
    optimiser: OptimiserName | None = None
    training_optimiser: OptimiserName | None = None
    time_limit: PositiveFloat | None = None
    activity_rules: str | None = None  # names, joined by +
    groups: bool = True
    bridge_bid: bool = True
    marginal_economies: bool = True
    supplementary: SupplementaryName | None = None
    payments: PaymentsName = "vcg"

    @field_validator("activity_rules")
    @classmethod
    def _known_rules(cls, names: str | None) -> str | None:
        for name in [] if names is None else names.split("+"):
            if name not in _ACTIVITY_RULES:
                raise ValueError(f"{name!r:.60} is none of {', '.join(_ACTIVITY_RULES)}")
        return names

    def build(self, instance: Instance) -> Mechanism:
        """Return the mechanism. Only presets and the increment rule look past the market."""
        kind, changes = _MECHANISMS[self.mechanism], self._changes()
        slots, used = {field.name for field in fields(kind)}, set() if self.groups else {"learner"}
        if self.mechanism in WITHOUT_CLOCK:
            slots -= set(_NEED_CLOCK)
            used |= {key for key in _NEED_CLOCK if getattr(self, key) is not None}
        else:
            changes = self.price_slots(instance) | changes
        if lacking := (used | changes.keys()) - slots:
            flag = _FLAGS.get(min(lacking), "--" + min(lacking).replace("_", "-"))
            raise ValueError(f"{self.mechanism} has no use for {flag}")

        if kind is BOCA:
            import_extra("torch", "torch")  # a sweep is refused at once, and not run by run
        if self.preset is None:
            mechanism = kind(**changes)
        elif isinstance(instance, sats.SatsInstance):
            mechanism = replace(presets.paper(self.mechanism, instance), **changes)
        else:
            raise ValueError("--preset paper has settings for the SATS domains only")
        learners = {key: getattr(mechanism, key, None) for key in ("learner", "value_learner")}
        return replace(mechanism, **{k: self._adapt(v) for k, v in learners.items() if v})

    def _changes(self) -> dict[str, Any]:
        if self.time_limit and "milp" not in (self.optimiser, self.training_optimiser):
            raise ValueError("--time-limit belongs to --optimiser milp")
        rules = self.activity_rules
        changes = {
            "clock_rounds": self.clock_rounds,
            "ml_rounds": self.ml_rounds,
            "value_rounds": self.value_rounds,
            "random_rounds": self.random_rounds,
            "optimiser": self.optimiser and self._optimiser(self.optimiser),
            "activity_rules": rules and tuple(_ACTIVITY_RULES[name] for name in rules.split("+")),
            "bridge_bid": None if self.bridge_bid else False,
            "economies": None if self.marginal_economies else MainEconomy(),
            "supplementary": self.supplementary and _SUPPLEMENTARY[self.supplementary],
            "payments": self.payments,
        }
        return {key: value for key, value in changes.items() if value is not None}

    def _optimiser(self, name: OptimiserName) -> Optimiser | None:
        """Return an exact optimiser, or None to leave a mechanism its own search."""
        if name == "milp":
            return Milp(self.time_limit) if self.time_limit else Milp()
        return Enumeration() if name == "enumeration" else None

    def _adapt(self, learner: Any) -> Any:
        """Return a mechanism's learner with the flags that concern training."""
        learner = learner if self.groups else replace(learner, groups=False)
        exact = self._optimiser(self.training_optimiser or "search")
        return learner if exact is None else ExactTraining(**vars(learner), optimiser=exact)
