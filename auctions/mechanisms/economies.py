"""Which economy each value query serves: the main one, or a marginal one that lacks a bidder.

Marginal economies are what VCG payments are computed from, and asking for them is what keeps a
bidder's payment nearly independent of her own reports (Brero, Lubin and Seuken 2021).
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from auctions.mechanisms.phase import Turn
from auctions.vocabulary.parts import part

MAIN = -1
CYCLE = 4  # one query in so many serves the main economy
Plan = NDArray[np.int64]  # (queries, bidders): who is left out of the economy, or MAIN


class Economies(Protocol):
    """Plans the economies of the next value queries."""

    def plan(self, turn: Turn, queries: Sequence[int], total: int) -> Plan:
        """Return a row for each of `queries`, which count from 0 up to the phase's `total`."""


@part
class MainEconomy:
    """Every query serves the main economy, which gives up the marginal economies' incentives."""

    def plan(self, turn: Turn, queries: Sequence[int], total: int) -> Plan:
        return np.full((len(queries), turn.market.n_bidders), MAIN)


@part
class SampledEconomies:
    """The MLHCA paper's plan: the main economy, then three marginal ones drawn for all bidders.

    The bidder who is left out is asked for the empty bundle.
    """

    def plan(self, turn: Turn, queries: Sequence[int], total: int) -> Plan:
        plan = MainEconomy().plan(turn, queries, total)
        if len(turn.reports.active) > 1:
            marginal = np.flatnonzero(np.array(queries) % CYCLE)
            drawn = np.resize(turn.rng.permutation(turn.reports.active), marginal.size)
            plan[marginal] = drawn[:, None]
        return plan


@part
class RotatingEconomies:
    """Three queries in four leave out each bidder in turn; the fourth and the last serve all.

    All bidders are asked about the same economy, so that their bundles fit together. The one who
    is left out is asked about another marginal economy, so that no query is wasted.
    """

    def plan(self, turn: Turn, queries: Sequence[int], total: int) -> Plan:
        plan, active = MainEconomy().plan(turn, queries, total), turn.reports.active
        times_left_out = turn.state.setdefault("left_out", np.zeros(plan.shape[1], dtype=np.int64))
        contenders = turn.contenders or active  # without a loser, an economy is the main one
        for row, query in zip(plan, queries, strict=True):
            if (total - 1 - query) % CYCLE and len(active) > 1:
                first, *others = sorted(turn.rng.permutation(contenders), key=times_left_out.take)
                row[:], row[first] = first, others[0] if others else MAIN
                times_left_out[first] += 1
        return plan


@part
class BalancedEconomies:
    """MLCA's plan: three marginal economies and then the main one, the least used ones first.

    A block takes one marginal economy more than it has queries for, so that each bidder can be
    given those of them that contain her.
    """

    def plan(self, turn: Turn, queries: Sequence[int], total: int) -> Plan:
        plan, active = MainEconomy().plan(turn, queries, total), turn.reports.active
        count = turn.market.n_bidders
        used = turn.state.setdefault("used", np.zeros(count, dtype=np.int64))
        had = turn.state.setdefault("had", np.zeros((count, count), dtype=np.int64))
        rows = np.flatnonzero((total - 1 - np.array(queries)) % CYCLE)
        if rows.size:
            chosen = sorted(turn.rng.permutation(active), key=used.take)[: rows.size + 1]
            used[chosen] += 1
            for bidder in active:
                others = [each for each in turn.rng.permutation(chosen) if each != bidder]
                hers = sorted(others, key=had[bidder].take)[: rows.size]
                plan[rows[: len(hers)], bidder] = hers
                had[bidder, hers] += 1
        return plan
