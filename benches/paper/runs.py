"""The paper's auctions as sweeps, whose stored runs all tables share."""

from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal

import bidlab
from auctions import Reports, determine_winners, presets

FOLDER, QUERIES = Path("build/paper"), 100
Domain = Literal["gsvm", "lsvm", "srvm", "mrvm"]
_CLOCK_ONLY = "cca", "ml-cca"


def _counts(instance):
    """MLCA in which an item is one input, and its random counts are uniform."""
    mlca = presets.paper("mlca", instance)
    return replace(mlca, licences=False, learner=replace(mlca.learner, segments=1))


def _short(instance):
    """BOCA with a tenth of the epochs."""
    boca = presets.paper("boca", instance)
    recipes = tuple(replace(each, epochs=each.epochs // 10) for each in boca.learner.recipe)
    return replace(boca, learner=replace(boca.learner, recipe=recipes))


DESIGNS = {name: {"mechanism": name, "preset": "paper"} for name in presets.MECHANISMS}
DESIGNS |= {name: DESIGNS[name] | {"supplementary": "profit-max=100"} for name in _CLOCK_ONLY}
DESIGNS |= {f"{name}-default": {"mechanism": name} for name in ("mlca", "boca")}
DESIGNS |= {"mlca-counts": {"mechanism": _counts}, "boca-short": {"mechanism": _short}}
DESIGNS["mlhca-no-bridge"] = DESIGNS["mlhca"] | {"bridge_bid": False}


def mechanism_of(design):
    """Return the published mechanism that a design is set beside."""
    return next(name for name in presets.MECHANISMS if design.startswith(name))


def collect(folder, domain, design, count):
    """Return a design's runs on the first of the authors' seeds, as a data frame."""
    first = 101 if design in _CLOCK_ONLY else 10001
    measure = partial(_by_query, stride=1 if design.startswith("mlhca") else 5)
    how = {"name": design, "seeds": range(first, first + count), "out": folder / "runs"}
    return bidlab.sweep(
        "auction", DESIGNS[design], domain=domain, measure=measure, lists=True, **how
    )


def _by_query(result, stride):
    """Score every `stride`-th query and each kind of bids, as shares of the optimum."""
    instance, events = result.instance, result.auction.events
    market, optimum = instance.market, instance.optimum().welfare

    def score(reports):
        winners = determine_winners(market, reports.bids())
        return instance.welfare(winners.allocation) / optimum, winners.welfare / optimum

    last = raised = score(Reports(market, events))
    asked, queries = QUERIES, [*range(stride, QUERIES + 1, stride)]
    if result.auction.mechanism.supplementary and not result.cleared:
        raised, last = (score(Reports(market, events[:-dropped])) for dropped in (1, 2))
        asked = result.demand_queries
    scores = [score(each) for each in islice(result.replay(), stride - 1, asked, stride)]
    true, inferred = zip(*scores, *[last] * (len(queries) - len(scores)), strict=True)
    return {"own": last[0], "raised": raised[0], "at": queries, "true": true, "inferred": inferred}
