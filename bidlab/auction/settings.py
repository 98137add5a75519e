"""The settings of `bidlab auction`."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from bidlab import catalogue as names
from bidlab.settings import Settings as Base
from bidlab.settings import file_setting, setting
from bidlab.slots import Slot


def _conducts(conduct: Any) -> Any:
    if isinstance(conduct, dict):
        return {bidder: names.CONDUCTS.check(hers) for bidder, hers in conduct.items()}
    return names.CONDUCTS.check(conduct)


def _rules(rules: Any) -> Any:
    rules = rules.split("+") if isinstance(rules, str) else rules
    rules = [*map(names.ACTIVITY_RULES.check, rules if type(rules) in (list, tuple) else [rules])]
    return "+".join(rules) if all(isinstance(each, str) for each in rules) else rules


@dataclass(frozen=True)
class Settings(Base):
    """Run a combinatorial auction against simulated bidders.

    Several values, as in `gsvm,lsvm --mechanism cca,mlhca`, run every combination.
    """

    for_plots: ClassVar[dict[str, Any]] = {"path": True}

    # The market
    domain: Any = setting(
        "A domain, like gsvm, lsvm, srvm or mrvm (see `bidlab names`), or a market or bid file.",
        role="problem",
        slot=names.DOMAINS,
        file=True,
    )
    legacy: bool = setting("The legacy variant of GSVM or LSVM.", False, role="problem")
    bidders: int | dict[str, int] | None = setting(
        "The number of bidders; in SATS by type, like --bidders.national 5.", role="problem"
    )
    capacities: Any = file_setting("capacities")
    reserves: Any = file_setting("reserves")
    sheet: str | None = file_setting("sheet")
    ignore: tuple[str, ...] | None = file_setting("ignore")
    decimal: Literal[".", ","] | None = file_setting("decimal")

    # The conduct
    conduct: Any = setting(
        "How bidders answer, like noisy or shading=0.7; truthful by default.",
        slot=names.CONDUCTS,
        parse=_conducts,
    )
    deviator: str | None = setting(
        "The one bidder with that conduct, or with each in turn. Shows what she gains by it.",
        role="problem",
    )

    # The mechanism
    mechanism: Any = setting("The hybrid auction, or a baseline.", "mlhca", slot=names.MECHANISMS)
    preset: Literal["paper"] | None = setting("The authors' schedules, networks and calibration.")
    price_rule: Any = setting("Prices of the clock.", slot=names.PRICE_RULES, to="price_rule")
    ml_price_rule: Any = setting(
        "Prices of the ML rounds.", slot=names.ML_PRICE_RULES, to="ml_price_rule"
    )
    start_price: float | None = setting(
        "The increment rule's first price for every item.", gt=0, to="price_rule.start_prices"
    )
    increment: float | None = setting("The share by which it raises prices.", to="price_rule.rate")
    low: float | None = setting("A multiscale rule's least markup.", to="price_rule.low")
    high: float | None = setting("Its greatest markup on the reserves.", to="price_rule.high")
    clock_learner: Any = setting(
        "What sets the multiscale clock's prices.",
        slot=names.CLOCK_LEARNERS,
        to="price_rule.learner",
    )
    clock_pricer: Any = setting(
        "The algorithm of the bandit clock's pricers.",
        slot=names.CLOCK_PRICERS,
        to="price_rule.algorithm",
    )
    ascending: bool = setting(
        "Never lower a price.", False, to="price_rule.ascending ml_price_rule.ascending"
    )
    queries: int | None = setting("The most that MLHCA asks any bidder.", to="queries")
    clock_rounds: int | None = setting("Demand queries from the price rule.", to="clock_rounds")
    ml_rounds: int | None = setting("A fixed number of ML rounds.", to="ml_rounds")
    value_rounds: int | None = setting("A fixed number of value queries.", to="value_rounds")
    random_rounds: int | None = setting("Random ones among MLCA's or BOCA's.", to="random_rounds")
    learner: Any = setting("Fits the networks.", slot=names.NETWORK_LEARNERS, to="learner")
    optimiser: Any = setting(
        "Finds the networks' demands and allocations.", slot=names.OPTIMISERS, to="optimiser"
    )
    training_optimiser: Any = setting(
        "Finds the networks' demands during training.",
        slot=names.OPTIMISERS,
        to="learner.optimiser value_learner.optimiser",
    )
    time_limit: float | None = setting(
        "Seconds for each MILP over networks.",
        to="optimiser.time_limit learner.optimiser.time_limit value_learner.optimiser.time_limit",
    )
    activity_rules: Any = setting(
        "Rules that bidders obey, joined by +.",
        slot=names.ACTIVITY_RULES,
        parse=_rules,
        to="activity_rules",
    )
    groups: bool = setting(
        "Wire neurons to the market's item groups.", True, to="learner.groups value_learner.groups"
    )
    bridge_bid: bool = setting("Make the first value query the bridge bid.", True, to="bridge_bid")
    marginal_economies: bool = setting("Ask about marginal economies too.", True, to="economies")
    binding: bool | None = setting("A later answer never lowers a bid.", to="binding")
    stop_when_cleared: bool | None = setting("End if the market clears.", to="stop_when_cleared")
    supplementary: Any = setting(
        "A last round of bids.", slot=names.SUPPLEMENTARY, to="supplementary"
    )
    payments: Any = setting("The payment rule.", slot=names.PAYMENTS, to="payments")

    # The record
    path: bool = setting("Also record prices and efficiency by query.", False, role="detail")
    true_vcg: bool = setting("Also record VCG's revenue on true values.", False, role="detail")
    measure: Any = setting(
        "A function of the result that returns a dict of more to record.",
        role="detail",
        slot=Slot(),
    )
    threads: int | None = setting("Threads for training.", role="speed", ge=1, several=False)
