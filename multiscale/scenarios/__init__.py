"""Markets for pricers, by name: drift, batches, short runs, features and stock."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from multiscale.checks import Floats
from multiscale.scenarios.laws import Beta, Law, Lognormal, Steps, Weibull
from multiscale.scenarios.reporting import Nightly
from multiscale.scenarios.scenario import Buyers, Scale, Scenario, Trial

__all__ = [
    "SCENARIOS",
    "Beta",
    "Buyers",
    "Law",
    "Lognormal",
    "Nightly",
    "Scenario",
    "Steps",
    "Trial",
    "Weibull",
]

SHOP = {"prices": tuple(round(17.99 + 3 * step, 2) for step in range(15)), "cost": 10.0}
LOOSE = {"low": 1.0, "high": 1e6}
THIN = 0.05


def _flat(median: float) -> Scale:
    return lambda *_: median


def _linear(_: Floats, features: Floats, rng: Generator) -> Floats:
    weights = rng.standard_normal(features.shape[1])
    return 30 * np.exp(features @ weights * 0.5 / np.linalg.norm(weights))


def _bent(_: Floats, features: Floats, __: Generator) -> Floats:
    a, b, c, d = features.T[:4]
    return 30 * np.exp(0.3 * np.sign(a) + 0.15 * (b**2 - 1) + 0.2 * c * d)


DRIFT = {
    "flat": Scenario("a median value of 30", SHOP, _flat(30)),
    "fall": Scenario("the median falls from 45 to 20", SHOP, lambda t, *_: 45 * (20 / 45) ** t),
    "rise": Scenario("the median rises from 20 to 45", SHOP, lambda t, *_: 20 * (45 / 20) ** t),
    "drop": Scenario("the median drops from 40 to 24", SHOP, lambda t, *_: 40 - 16 * (t >= 0.5)),
    "jump": Scenario("the median jumps from 24 to 40", SHOP, lambda t, *_: 24 + 16 * (t >= 0.5)),
    "season": Scenario(
        "the median swings three times between 22 and 40",
        SHOP,
        lambda t, *_: 30 * 1.35 ** np.sin(6 * np.pi * t),
    ),
}
BATCHES = {
    name: Scenario(
        f"60 days of 300 visitors; {how}", SHOP, _flat(30), visitors=18_000, reporting=it
    )
    for name, how, it in [
        ("nightly", "outcomes come each night", Nightly()),
        ("sales-first", "each night's sales come first", Nightly(order="sales first")),
        ("sales-last", "each night's sales come last", Nightly(order="sales last")),
        ("late-refusals", "refusals come a day after sales", Nightly(refusal_delay=1)),
        ("late-sales", "sales take up to a week", Nightly(sale_delay=7, refusal_delay=7)),
        ("lost-answers", "a fifth is never answered", Nightly(lost=0.2)),
    ]
}
THIN_SHOPS = {
    f"thin-{name}": replace(
        each,
        description=f"{each.description}; only 5% might buy",
        buying=THIN,
        visitors=each.visitors if each.reporting else 100_000,
    )
    for name, each in (DRIFT | BATCHES).items()
}
# After Weaver, Kumar and Jain, Marketing Science, doi 10.1287/mksc.2022.0247.
SHORT_RUNS = {
    f"beta-{a}-{b}-{size}": Scenario(
        f"Beta({a}, {b}) values and {size} prices, with outcomes in tens",
        {"prices": tuple(step / size for step in range(1, size + 1))},
        _flat(1),
        Beta(a, b),
        visitors=2500,
        reporting=Nightly(day=10),
    )
    for a, b in [(2, 9), (2, 2), (9, 2)]
    for size in (10, 100)
}
FEATURES = {
    "features-5": Scenario("five features shift the log value", LOOSE, _linear, features=5),
    "features-20": Scenario("twenty features shift the log value", LOOSE, _linear, features=20),
    "features-bent": Scenario(
        "of five features, one acts as a step, one as a square, and two as a product",
        LOOSE,
        _bent,
        features=5,
    ),
}
# Ferreira, Simchi-Levi and Wang's example (Operations Research 2018), as replications give it.
_FOUR = Steps((29.9, 34.9, 39.9, 44.9), (0.8, 0.6, 0.3, 0.1))
STOCK = {
    **{
        f"stock-{name}": replace(
            each,
            description=f"{each.description}; no cost, and units for 30% of the visitors",
            menu={"prices": SHOP["prices"]},
            stock=0.3,
        )
        for name, each in DRIFT.items()
    },
    "stock-scarce": Scenario(
        "units for a tenth of the visitors", {"prices": SHOP["prices"]}, _flat(30), stock=0.1
    ),
    **{
        f"stock-{name}": Scenario(
            f"four prices, and units for a {name} of the visitors",
            {"prices": _FOUR.prices},
            _flat(1),
            _FOUR,
            stock=share,
        )
        for name, share in [("quarter", 0.25), ("half", 0.5)]
    },
}
SCENARIOS = DRIFT | BATCHES | THIN_SHOPS | SHORT_RUNS | FEATURES | STOCK
