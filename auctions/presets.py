"""The settings that the authors published for SATS, with the prior knowledge that they rest on.

That knowledge is each bidder's type and value scale, and start prices from 1,000 true instances.
A real auctioneer has none of it, and the default MLHCA uses none.
"""

from dataclasses import replace
from typing import Any

from auctions import sats
from auctions.learning.optimism import OptimisticTraining
from auctions.learning.optimistic_recipe import OptimisticRecipe
from auctions.learning.training import MixedTraining, Recipe
from auctions.mechanisms.auction import Mechanism
from auctions.mechanisms.clock_auctions import CCA, MLCCA
from auctions.mechanisms.economies import SampledEconomies
from auctions.mechanisms.hybrid import MLHCA
from auctions.mechanisms.value_auctions import BOCA, MLCA, RandomSearch
from auctions.optimisers.search import Search
from auctions.prices.increment import Increment
from auctions.prices.nextprice import NextPrice

MECHANISMS = "cca", "ml-cca", "mlhca", "mlca", "boca", "random"

# By mechanism and domain: start prices as a multiple of the average item values, the increment,
# and the number of clock rounds.
_CLOCKS = {
    "cca": {
        "gsvm": (1.6, 0.05, 100),
        "lsvm": (0.2, 0.05, 100),
        "srvm": (0.2, 0.05, 100),
        "mrvm": (0.2, 0.05, 100),
    },
    "ml-cca": {
        "gsvm": (1.6, 0.15, 20),
        "lsvm": (0.7, 0.15, 20),
        "srvm": (0.2, 0.15, 20),
        "mrvm": (0.2, 0.08, 50),
    },
    "mlhca": {
        "gsvm": (1.6, 0.15, 20),
        "lsvm": (0.7, 0.15, 20),
        "srvm": (0.2, 0.15, 20),
        "mrvm": (0.2, 0.22, 20),
    },
}

# By domain and bidder type: layers, neurons, skip, learning rate, L2 and epochs.
_DEMAND_PHASE = {
    ("gsvm", "regional"): (2, 20, False, 5e-3, 1e-5, 30),
    ("gsvm", "national"): (3, 30, True, 1e-3, 1e-6, 30),
    ("lsvm", "regional"): (1, 30, True, 1e-2, 1e-6, 30),
    ("lsvm", "national"): (3, 20, False, 5e-3, 1e-4, 30),
    ("srvm", "small"): (2, 20, True, 1e-2, 1e-4, 30),
    ("srvm", "high_frequency"): (2, 20, False, 1e-2, 1e-5, 30),
    ("srvm", "secondary"): (1, 20, True, 1e-2, 1e-4, 50),
    ("srvm", "primary"): (1, 30, False, 5e-3, 1e-5, 70),
    ("mrvm", "local"): (3, 20, True, 5e-3, 1e-6, 100),
    ("mrvm", "regional"): (2, 20, True, 1e-3, 1e-3, 100),
    ("mrvm", "national"): (3, 20, True, 1e-3, 1e-4, 50),
}
# The same, then epochs between searches for demand, batch size, loss and clipping.
_VALUE_PHASE = {
    ("gsvm", "regional"): (2, 30, True, 1e-4, 1e-3, 1000, 10, 5, "absolute", False),
    ("gsvm", "national"): (2, 30, False, 5e-4, 1e-4, 200, 10, 1, "absolute", False),
    ("lsvm", "regional"): (1, 20, False, 1e-3, 1e-6, 100, 20, 1, "absolute", True),
    ("lsvm", "national"): (1, 30, True, 1e-4, 1e-3, 1000, 10, 5, "absolute", True),
    ("srvm", "small"): (1, 10, True, 1e-2, 1e-4, 1000, 5, 1, "squared", True),
    ("srvm", "high_frequency"): (1, 10, True, 5e-3, 1e-5, 500, 10, 5, "squared", True),
    ("srvm", "secondary"): (1, 30, False, 5e-3, 1e-6, 500, 5, 1, "absolute", True),
    ("srvm", "primary"): (1, 10, True, 5e-3, 1e-5, 1000, 5, 10, "absolute", False),
    ("mrvm", "local"): (3, 20, True, 1e-3, 1e-5, 200, 5, 10, "absolute", False),
    ("mrvm", "regional"): (1, 30, True, 1e-4, 1e-6, 1000, 20, 1, "squared", False),
    ("mrvm", "national"): (2, 20, False, 1e-3, 1e-6, 100, 5, 10, "absolute", True),
}
_COLUMNS = "depth neurons skip rate l2 epochs refresh value_batch loss clip".split()  # noqa: SIM905

# BOCA's networks for the quantile 0.9: the same first six, then batch size, whether cut-offs are
# trained, and the mean and variance at the start.
_BOCA_NETWORKS = {
    ("lsvm", "national"): (2, 32, False, 0.008804, 1.022e-8, 8000, 50, False, 1.857, 0.03073),
    ("lsvm", "regional"): (2, 32, True, 0.008601, 8.712e-7, 5500, 50, True, 1.587, 0.124),
    ("mrvm", "local"): (1, 64, True, 0.003141, 6.239e-8, 4000, 50, True, 1.739, 0.08242),
    ("mrvm", "national"): (1, 96, True, 0.002574, 8.805e-7, 2750, 50, False, 1.546, 0.05583),
    ("mrvm", "regional"): (1, 96, True, 0.001954, 5.205e-10, 2000, 25, True, 1.556, 0.0431),
    ("srvm", "high_frequency"): (2, 32, False, 0.002604, 7.42e-8, 2750, 50, True, 1.695, 0.02691),
    ("srvm", "small"): (3, 16, False, 0.001269, 1.732e-10, 3500, 50, True, 1.173, 0.02378),
    ("srvm", "primary"): (2, 32, False, 0.005727, 1.514e-8, 1875, 25, True, 1.794, 0.06191),
    ("srvm", "secondary"): (2, 32, False, 0.005431, 7.036e-8, 1750, 25, False, 1.272, 0.03244),
}
# Dropout and its decay, clipping, random points, pi_exp, pi_above, c, and the loss's smoothing.
_BOCA_BOUNDS = {
    ("lsvm", "national"): (0.1681, 0.8268, 0.001363, 128, 0.06588, 89.92, 74.25, 1 / 64),
    ("lsvm", "regional"): (0.2617, 0.9987, 0.3299, 496, 0.001805, 93.49, 227.9, 1 / 64),
    ("mrvm", "local"): (0.4562, 0.9215, 0.002208, 464, 0.01253, 224.2, 116.6, 1 / 32),
    ("mrvm", "national"): (0.4884, 0.955, 0.008327, 224, 0.1979, 79.94, 194.1, 1 / 32),
    ("mrvm", "regional"): (0.2767, 0.8608, 0.1555, 96, 0.08641, 139.8, 123, 1 / 128),
    ("srvm", "high_frequency"): (0.1645, 0.9405, 0.0002638, 272, 0.04484, 128.5, 217.5, 1 / 32),
    ("srvm", "small"): (0.4338, 0.9522, 1.762e-5, 144, 6.697e-5, 175.7, 193.2, 1 / 64),
    ("srvm", "primary"): (0.3294, 0.9224, 7.925e-5, 272, 0.2769, 135.7, 104.5, 1 / 32),
    ("srvm", "secondary"): (0.1923, 0.8051, 0.008537, 352, 0.002209, 104.2, 103.3, 1 / 64),
}
_BOCA_COLUMNS = [
    *_COLUMNS[:6],
    *("batch", "train_cutoffs", "mean", "variance", "dropout", "dropout_decay", "clip", "points"),
    *("exploration", "above", "sharpness", "smoothing"),
]


def calibrated_clock(
    mechanism: str, instance: sats.SatsInstance, *, reference_order: bool = False
) -> tuple[Increment, int]:
    """Return the published clock rule of "cca", "ml-cca" or "mlhca", and its number of rounds.

    The authors' MRVM start prices are averages over mixed-up bands; `reference_order` repeats that.

    Examples
    --------
    >>> rule, rounds = calibrated_clock("mlhca", sats.load("srvm", seed=1))
    >>> rule.start_prices.round(2), rule.rate, rounds
    (array([28.59, 10.05,  2.61]), 0.15, 20)
    """
    if mechanism not in _CLOCKS:
        raise ValueError(f"mechanism must be one of {', '.join(_CLOCKS)}, got {mechanism!r}")
    multiple, rate, rounds = _CLOCKS[mechanism][instance.domain]
    if reference_order:
        return Increment(multiple * sats.reference_item_values(instance), rate), rounds
    return Increment(multiple * sats.average_item_values(instance.domain), rate), rounds


def paper_recipe(domain: str, bidder_type: str, *, values: bool) -> Recipe:
    """Return the published network and training of a type, for the value or the demand rounds."""
    row = (_VALUE_PHASE if values else _DEMAND_PHASE)[domain, bidder_type]
    fixed = {"warm_epochs": 0, "demand_batch": 1, "refresh": 1, "balanced": False}
    return Recipe(**fixed | dict(zip(_COLUMNS, row, strict=False)))  # type: ignore[arg-type]


def paper_learner(instance: sats.SatsInstance, *, values: bool) -> MixedTraining:
    """Return the published learner for the value or the demand rounds."""
    recipes = tuple(paper_recipe(instance.domain, kind, values=values) for kind in instance.types)
    if instance.domain == "mrvm":
        return MixedTraining(recipes, groups=False, segments=1, scales="clock")
    return MixedTraining(recipes, groups=False, segments=1, scales=_scales(instance))


def _scales(instance: sats.SatsInstance) -> tuple[float, ...]:
    """Return the scale of each bidder's position, or of her type among other numbers of bidders."""
    scales, usual = sats.bidder_scales(instance.domain), sats.load(instance.domain, 1).types
    if instance.types == usual:
        return tuple(scales.tolist())
    return tuple(float(scales[[t == kind for t in usual]].mean()) for kind in instance.types)


def boca_recipe(domain: str, bidder_type: str) -> OptimisticRecipe:
    """Return BOCA's published networks and training. GSVM has none, and gets LSVM's."""
    key = "lsvm" if domain == "gsvm" else domain, bidder_type
    row = *_BOCA_NETWORKS[key], *_BOCA_BOUNDS[key]
    settings = dict(zip(_BOCA_COLUMNS, row, strict=True))
    return OptimisticRecipe(**settings, head_start=0)  # type: ignore[arg-type]


def _mean_recipe(boca: OptimisticRecipe) -> Recipe:
    """Return the nearest that the compiled training comes to BOCA's mean network."""
    shared = {name: getattr(boca, name) for name in _COLUMNS[:6]}
    return Recipe(**shared, value_batch=boca.batch, loss="absolute", warm_epochs=0, balanced=False)


def _value_auction(mechanism: str, instance: sats.SatsInstance) -> Mechanism:
    """Return a mechanism that sees single licences, in its random bundles and in its networks."""
    if mechanism == "random":
        return RandomSearch(licences=True)
    recipes = tuple(boca_recipe(instance.domain, kind) for kind in instance.types)
    shape: dict[str, Any] = {"groups": False, "segments": int(instance.market.capacities.max())}
    if mechanism == "boca":
        return BOCA(learner=OptimisticTraining(recipes, **shape), licences=True)
    return MLCA(learner=MixedTraining(tuple(map(_mean_recipe, recipes)), **shape), licences=True)


def paper(mechanism: str, instance: sats.SatsInstance) -> Mechanism:
    """Return a mechanism as published, with search in place of the authors' MILPs.

    The names are "cca", "ml-cca", "mlhca", "mlca", "boca" and "random".

    Examples
    --------
    >>> from auctions import simulate
    >>> instance = sats.load("gsvm", seed=101)
    >>> round(simulate(paper("cca", instance), instance, seed=0).efficiency, 4)
    0.9322
    """
    if mechanism not in MECHANISMS:
        raise ValueError(f"mechanism must be one of {', '.join(MECHANISMS)}, got {mechanism!r}")
    build = _clock_auction if mechanism in _CLOCKS else _value_auction
    return replace(build(mechanism, instance), binding=False, stop_when_cleared=True)


def _clock_auction(mechanism: str, instance: sats.SatsInstance) -> Mechanism:
    rule, rounds = calibrated_clock(mechanism, instance, reference_order=True)
    if mechanism == "cca":
        return CCA(rule, clock_rounds=rounds)
    networks: dict[str, Any] = {
        "learner": paper_learner(instance, values=False),
        "optimiser": Search(restarts=12),  # few, as NextPrice searches on from each answer
    }
    if mechanism == "ml-cca":
        ml_rule = NextPrice(steps=300)
        return MLCCA(rule, ml_rule, clock_rounds=rounds, ml_rounds=100 - rounds, **networks)
    return MLHCA(
        rule,
        NextPrice(steps=150),
        clock_rounds=rounds,
        ml_rounds=20,
        value_rounds=60,
        value_learner=paper_learner(instance, values=True),
        economies=SampledEconomies(),
        block=4,
        idle=True,
        **networks,
    )
