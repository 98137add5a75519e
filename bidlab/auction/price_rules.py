"""From the names that the command knows to price rules."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveFloat

from auctions import Increment, Instance, NextPrice, presets, sats
from bidlab.catalogue import MechanismName, MlPriceRuleName, PresetName, PriceRuleName
from bridges import BanditClock, MultiScaleClock, MultiScaleNextPrice, PlainMultiScaleClock

WITHOUT_CLOCK = "mlca", "boca", "random"
_RANGED_RULES = {
    "multiscale": MultiScaleClock,
    "multiscale-bandit": BanditClock,
    "multiscale-plain": PlainMultiScaleClock,
}


class PriceSettings(BaseModel):
    """A mechanism's two price slots. None leaves a choice to the mechanism or the preset."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    mechanism: MechanismName = "mlhca"
    preset: PresetName | None = None
    price_rule: PriceRuleName | None = None
    ml_price_rule: MlPriceRuleName | None = None
    start_price: PositiveFloat | None = None
    increment: PositiveFloat | None = None
    low: PositiveFloat | None = None
    high: PositiveFloat | None = None
    ascending: bool | None = None

    def rule_names(self, instance: Instance) -> dict[str, str | None]:
        """Return the names of the rules that fill the two slots."""
        if self.mechanism in WITHOUT_CLOCK:
            return {"price_rule": None, "ml_price_rule": None}
        calibrated = isinstance(instance, sats.SatsInstance)
        baseline = calibrated and (self.preset is not None or self.mechanism != "mlhca")
        priced = self._start_prices(instance) is not None
        default = "increment" if (baseline or priced) and not self._range() else "multiscale"
        ml_default = "multiscale" if self.ascending else "nextprice"
        ml_rule = self.ml_price_rule or (None if self.mechanism == "cca" else ml_default)
        return {"price_rule": self.price_rule or default, "ml_price_rule": ml_rule}

    def price_slots(self, instance: Instance) -> dict[str, Any]:
        """Return the mechanism's settings that follow from the choice of rules."""
        rule, ml_rule = self.rule_names(instance).values()
        slots = self._increment(instance) if rule == "increment" else self._ranged(str(rule))
        if ml_rule == "multiscale":
            slots["ml_price_rule"] = MultiScaleNextPrice(ascending=bool(self.ascending))
        elif ml_rule is not None and self.ascending:
            raise ValueError(
                "nextprice lowers prices; --ascending needs --ml-price-rule multiscale"
            )
        elif self.ml_price_rule is not None and self.mechanism == "cca":
            slots["ml_price_rule"] = NextPrice()  # to be refused; the others have their own
        return slots

    def _range(self) -> dict[str, Any]:
        return self.model_dump(include={"low", "high"}, exclude_none=True)

    def _ranged(self, name: str) -> dict[str, Any]:
        if self.start_price is not None or self.increment is not None:
            raise ValueError("--start-price and --increment belong to --price-rule increment")
        if self.ascending and name != "multiscale":
            raise ValueError(f"{name} lowers prices; --ascending needs multiscale or increment")
        settings = self._range() | ({"ascending": True} if self.ascending else {})
        slots: dict[str, Any] = {"price_rule": _RANGED_RULES[name](**settings)}
        if self.mechanism == "ml-cca":  # without calibration, the clock needs its share of rounds
            slots |= {"clock_rounds": 50, "ml_rounds": 50}
        return slots

    def _start_prices(self, instance: Instance) -> Any:
        """Return the start prices that the user gave, by flag or in a market file, or None."""
        in_file = getattr(instance, "start_prices", None)
        return in_file if self.start_price is None else self.start_price

    def _increment(self, instance: Instance) -> dict[str, Any]:
        if self._range():
            raise ValueError("--low and --high belong to the multiscale price rules")
        slots: dict[str, Any] = {}
        if isinstance(instance, sats.SatsInstance):
            paper = self.preset is not None
            rule, rounds = presets.calibrated_clock(self.mechanism, instance, reference_order=paper)
            if self.mechanism == "ml-cca":
                slots = {"clock_rounds": rounds, "ml_rounds": 100 - rounds}
        elif self._start_prices(instance) is None:
            raise ValueError("--price-rule increment needs start prices; give --start-price")
        else:
            rule = Increment(self._start_prices(instance))
        changes: dict[str, Any] = {"start_prices": self.start_price, "rate": self.increment}
        rule = replace(rule, **{name: each for name, each in changes.items() if each is not None})
        return slots | {"price_rule": rule}
