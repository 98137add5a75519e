"""The independent parts of an auction: sets of bids that share no scarce item and no owner."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import fsum

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from _bidlab.jit import kernel
from auctions.vocabulary.arrays import Bundle, Bundles, Values
from auctions.winners.matrix import NO_BIDS, Mask, Matrix, Rows
from auctions.winners.relaxation import Relaxation

_MOST_COMPARED = 1_000  # keeps the search for dominated bids linear in the number of bids


@dataclass(eq=False)
class Part:
    """Bids that compete with each other and with no others, sorted by owner and falling gain.

    Bids, owners and items are numbered from 0 within the part.
    """

    bids: Rows  # their numbers in the whole auction
    owners: Rows
    gains: Values
    matrix: Matrix
    n_items: int
    root: Relaxation | None = None  # solved at these gains by the first search, for all later ones

    @property
    def capacities(self) -> Bundle:
        """The supply of the items."""
        return self.matrix.supply[: self.n_items]

    @cached_property
    def needs(self) -> sparse.csr_array:
        """What each bid takes of each row of the matrix."""
        starts, rows, units, supply = self.matrix
        return sparse.csr_array((units, rows, starts), shape=(self.bids.size, supply.size))

    @cached_property
    def bundles(self) -> Bundles:
        """What each bid takes of each item, as a dense array."""
        starts, rows, units, _ = self.matrix
        bids, items = np.repeat(np.arange(self.bids.size), np.diff(starts)), rows < self.n_items
        bundles = np.zeros((self.bids.size, self.n_items), dtype=np.int64)
        bundles[bids[items], rows[items]] = units[items]
        return bundles

    def fits(self, bids: Rows) -> bool:
        """Tell whether these bids can win together."""
        return bool((self.needs[bids].sum(axis=0) <= self.matrix.supply).all())

    def priced(self, gains: Values, prices: Values) -> tuple[float, Values, Values]:
        """Return the bound that any item prices give, and by how much each choice lowers it.

        The choices are to accept a bid, and to give its owner nothing.
        """
        starts, rows, units, supply = self.matrix
        costs = units * np.append(prices, np.zeros(supply.size - prices.size))[rows]
        utilities = gains - np.add.reduceat(costs, starts[:-1])
        firsts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        tops = np.maximum(np.maximum.reduceat(utilities, firsts), 0)
        bound = fsum((prices * self.capacities).tolist()) + fsum(tops.tolist())
        return bound, tops[self.owners] - utilities, tops[self.owners]

    def open_bids(self, gains: Values, prices: Values, to_beat: float) -> tuple[Rows, Rows]:
        """Return the bids that any better allocation has, and the others that it may have."""
        bound, accepting, refusing = self.priced(gains, prices)
        leeway = bound * (1 + 1e-9) - to_beat  # far wider than any rounding
        hopeful = (accepting < leeway) & (gains > 0)
        sure = hopeful & (refusing > leeway) & (np.bincount(self.owners, hopeful)[self.owners] == 1)
        return np.flatnonzero(sure), np.flatnonzero(hopeful & ~sure)


def split(
    owners: Rows, units: sparse.csr_array, capacities: Bundle, gains: Values, kept: Rows = NO_BIDS
) -> tuple[Rows, list[Part]]:
    """Return the bids that nobody contests, and the parts.

    Bids that are never needed are left out, unless they are among the `kept`.
    """
    # Owners are numbered by their first bids, so that only the order of the bids breaks ties.
    _, firsts, owners = np.unique(owners, return_index=True, return_inverse=True)
    owners = firsts[owners]
    bids = _candidates(owners, units, capacities, gains, kept)
    columns, rows, counts, supply = _contests(owners[bids], units[bids], capacities)

    size = bids.size + supply.size
    starts = np.searchsorted(columns, np.arange(size + 1))
    graph = sparse.csr_array((np.ones(rows.size), bids.size + rows, starts), shape=(size, size))
    n_labels, labels = connected_components(graph, directed=False)

    def grouped(labels: Rows) -> tuple[Rows, list[slice]]:
        order = np.argsort(labels, kind="stable")
        ends = np.searchsorted(labels[order], np.arange(n_labels + 1)).tolist()
        return order, [slice(*each) for each in pairwise(ends)]

    column_order, column_spans = grouped(labels[: bids.size])
    row_order, row_spans = grouped(labels[bids.size :])
    entry_order, entry_spans = grouped(labels[columns])
    lengths = np.diff(starts[: bids.size + 1])
    uncontested, bids = bids[lengths == 0], bids[column_order]
    starts = np.append(0, lengths[column_order].cumsum())
    rows, counts = np.argsort(row_order)[rows[entry_order]], counts[entry_order]
    owners, gains = np.diff(owners[bids], prepend=-1).astype(bool).cumsum(), gains[bids]
    supply, items_before = supply[row_order], np.append(0, np.cumsum(row_order < capacities.size))

    parts = []
    for own, its_rows, entries in zip(column_spans, row_spans, entry_spans, strict=True):
        if entries.stop > entries.start:
            its_starts = starts[own.start : own.stop + 1] - entries.start
            its = its_starts, rows[entries] - its_rows.start, counts[entries], supply[its_rows]
            n_items = int(items_before[its_rows.stop] - items_before[its_rows.start])
            numbered = owners[own] - owners[own.start]
            parts.append(Part(bids[own], numbered, gains[own], Matrix(*its), n_items))
    return uncontested, parts


def _candidates(
    owners: Rows, units: sparse.csr_array, capacities: Bundle, gains: Values, kept: Rows
) -> Rows:
    """Return the bids that gain, fit and are not dominated, by owner and falling gain."""
    arrays = units.indptr, units.indices, units.data, capacities
    matrix = Matrix(*(each.astype(np.int64) for each in arrays))
    bids = np.lexsort((units.sum(axis=1), -gains, owners))
    bids = bids[gains[bids] > 0]
    needed = np.zeros(gains.size, dtype=bool)
    needed[bids], needed[kept] = _worthwhile(matrix, bids, owners[bids]), True
    return bids[needed[bids]]


@kernel()
def _worthwhile(matrix: Matrix, bids: Rows, owners: Rows) -> Mask:
    """Mark the `bids` that fit the supply, and contain no earlier bid of their owner."""
    starts, items, units, supply = matrix
    keep, bundle, first = np.zeros(bids.size, np.bool_), np.zeros(supply.size, np.int64), 0
    for index, bid in enumerate(bids):
        if owners[index] != owners[first]:
            first = index
        keep[index] = True
        for entry in range(starts[bid], starts[bid + 1]):
            bundle[items[entry]] = units[entry]
            keep[index] &= units[entry] <= supply[items[entry]]
        for earlier in range(first, min(index, first + _MOST_COMPARED)):
            entry, end = starts[bids[earlier]], starts[bids[earlier] + 1]
            while entry < end and units[entry] <= bundle[items[entry]]:
                entry += 1
            if entry == end:
                keep[index] = False
                break
        for entry in range(starts[bid], starts[bid + 1]):
            bundle[items[entry]] = 0
    return keep


def _contests(
    owners: Rows, units: sparse.csr_array, capacities: Bundle
) -> tuple[Rows, Rows, Rows, Rows]:
    """Return the column, row and units of each entry, by column, and the supply of each row.

    Only items that can run short have entries. They are counted in the largest lot that divides
    all bids, so that the relaxation cannot sell a remainder that no bids add up to.
    """
    columns = np.repeat(np.arange(owners.size), np.diff(units.indptr))
    demand = np.bincount(units.indices, units.data, capacities.size)
    scarce = (demand > capacities)[units.indices] & (units.data > 0)
    columns, items, counts = columns[scarce], units.indices[scarce], units.data[scarce]
    lots, counts = np.zeros(capacities.size, dtype=np.int64), counts.astype(np.int64)
    lots[items[counts == 1]] = 1
    unsettled = lots[items] == 0
    np.gcd.at(lots, items[unsettled], counts[unsettled])

    rivals = np.flatnonzero(np.bincount(owners)[owners] > 1)
    several, their_rows = np.unique(owners[rivals], return_inverse=True)
    order = np.argsort(columns := np.append(columns, rivals), kind="stable")
    rows = np.append(items, capacities.size + their_rows)
    counts = np.append(counts // lots[items], np.ones_like(rivals))
    supply = np.append(capacities // np.maximum(lots, 1), np.ones_like(several))
    return columns[order], rows[order], counts[order], supply.astype(np.int64)
