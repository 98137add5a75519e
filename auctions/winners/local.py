"""Local search, which improves the incumbent of a hard auction while its proof is far off."""

from collections.abc import Iterator
from copy import copy
from itertools import count, islice

import numpy as np

from auctions.networks.draws import new_seed
from auctions.vocabulary.arrays import Values
from auctions.winners.annealing import anneal
from auctions.winners.incumbent import Incumbent
from auctions.winners.matrix import NO_BIDS, Mask, Rows
from auctions.winners.parts import Part
from auctions.winners.relaxation import narrow, relax
from auctions.winners.tree import branch

# These were chosen on the CATS distributions.
_RESALE = 0.75  # of its price: what an unsold unit counts for while annealing
_TEMPERATURES = np.geomspace(0.06, 0.045, 10)  # of the mean gain of a winning bid
_CANDIDATES = 3  # bids to anneal, for each one in the relaxation's solution
MOVES = 1_000_000  # of the first annealing
_CLOSE = 0.98  # of the incumbent: a lower result of annealing is a poor one
_NODES = 20  # of the search in one neighbourhood
_PATIENCE = 10  # neighbourhoods without gain, after which a winner is forced out

_MOVE_WORK = 25  # of one move, in the units of the simplex method's work


def annealed(
    part: Part, gains: Values, prices: Values, shares: Values, moves: int, rng: np.random.Generator
) -> Rows:
    """Return the result of one annealing, among the bids that lose least at the prices."""
    bids = np.flatnonzero(gains > 0)
    costs = part.needs @ prices
    bids = bids[np.argsort((costs - gains)[bids], kind="stable")]
    bids = np.sort(bids[: 1 + _CANDIDATES * np.count_nonzero(shares > 0)])
    temperatures = _TEMPERATURES * (gains @ shares) / max(shares.sum(), 1)
    sweeps = 1 + min(moves // (temperatures.size * bids.size), 10 * bids.size)
    scores = gains - _RESALE * costs
    return anneal(part.matrix, gains, scores, bids, temperatures, sweeps, new_seed(rng))


def improve(part: Part, best: Incumbent, prices: Values, shares: Values) -> Iterator[int]:
    """Keep offering allocations to `best`, and yield the work of each step.

    Annealing suits many small bids. Large ones block its moves, and suit a search of large
    neighbourhoods: some winners are released, and their units are sold anew by branch and bound.
    """
    rng = np.random.default_rng(0)  # fixed, so that the same bids give the same winners
    blank, walk, seen = relax(part.matrix, best.gains), copy(best), best.gain
    size, moves, stale, spent, due = 0.5, MOVES, 0, 0, 0
    for step in count():
        if spent >= due:
            found = annealed(part, best.gains, prices, shares, moves, rng)
            yield (work := _MOVE_WORK * moves)
            # While annealing keeps up, it gets longer runs and most of the work.
            keeps_up = best.gains[found].sum() > _CLOSE * best.gain
            best.offer(found)
            due = spent + (work // 3 if keeps_up else 10 * work)
            if keeps_up:
                moves = min(2 * moves, 16 * MOVES)
                walk.reset(found)
        if best.gain > seen:
            walk.reset(best.bids)
        won, before, refused = walk.bids, walk.gain, NO_BIDS
        released = _neighbourhood(part, won, best.gains, prices, shares, size, step % 2, rng)
        if stale >= _PATIENCE:
            odds = best.gains[won] * released
            refused = rng.choice(won, 1, p=odds / odds.sum())
            walk.reset(won[won != refused])
        nodes = branch(narrow(blank, won[~released], refused, np.inf), walk)
        works = [work for work, _ in islice(nodes, _NODES)]
        # Neighbourhoods grow until about one search in three is cut short.
        size = min(size * (1.03 if len(works) < _NODES else 0.94), 0.95)
        stale = 0 if walk.gain > before or refused.size else stale + 1
        best.offer(walk.bids)
        work = sum(works) + 100 * part.matrix.rows.size + 500_000  # with the choice of winners
        seen, spent = best.gain, spent + work
        yield work


def _neighbourhood(
    part: Part,
    won: Rows,
    gains: Values,
    prices: Values,
    shares: Values,
    size: float,
    related: int,
    rng: np.random.Generator,
) -> Mask:
    """Choose winners with the share `size` of the gain: at random, or else `related` ones.

    Two winners are related as far as the bids in the relaxation's solution want units of both.
    """
    weights, affinity = gains[won] / gains[won].sum(), np.zeros((won.size, won.size))
    if related:
        wanted = np.flatnonzero(shares > 0)
        overlaps = (part.needs[wanted] * (prices / gains.max()) @ part.needs[won].T).toarray()
        totals = overlaps.sum(axis=1) + 1e-9
        affinity = (overlaps.T * (shares[wanted] / totals)) @ overlaps / weights
    released, pull = np.zeros(won.size, dtype=bool), np.full(won.size, 1e-9)
    while weights @ released < size:
        chosen = np.where(released, -1.0, pull * rng.random(won.size)).argmax()
        released[chosen], pull = True, pull + affinity[chosen]
    return released
