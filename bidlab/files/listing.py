"""Bids as a file lists them, and the market that follows from them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from _bidlab.storage import PathLike
from auctions.vocabulary.bids import Bids
from auctions.vocabulary.market import MAX_CELLS, Market

PerItem = float | Mapping[str, float] | None  # one for all items, or by name
BidId = int | str


class ListedBid(NamedTuple):
    """One XOR bid. It stands for several bids of the file where those can win together."""

    ids: tuple[BidId, ...]
    bidder: str
    units: Mapping[str, int]
    value: float


@dataclass(frozen=True, eq=False)
class BidFile:
    """The market and the bids in a file. See `read_bids`."""

    market: Market
    bids: Bids
    ids: Sequence[tuple[BidId, ...]]  # for each row of the bids, what the file calls it
    description: str  # of what was read

    def ids_of(self, rows: Sequence[int] | np.ndarray) -> list[BidId]:
        """Return the file's ids of some rows of the bids, in ascending order."""
        return sorted(each for row in rows for each in self.ids[row])


@dataclass(frozen=True, eq=False)
class Listing:
    """What a reader found."""

    kind: str
    bidders: Sequence[str]
    items: Mapping[str, int | None]  # capacities; None where the user must give one
    bids: Sequence[ListedBid] = field(repr=False)

    def complete(self, path: PathLike, capacities: PerItem, reserves: PerItem) -> BidFile:
        """Build the market, with the user's capacities in place of the file's."""
        if len(self.bids) * len(self.items) > MAX_CELLS:
            raise ValueError(f"{path}: bids times items may be at most {MAX_CELLS:,}")
        supply = {**self.items, **by_item(capacities, self.items, "capacities")}
        if unknown := [item for item, capacity in supply.items() if capacity is None]:
            example = ",".join(f"{item}=N" for item in unknown[:3]) + ",..." * (len(unknown) > 3)
            raise ValueError(
                f"{path} does not say how many units are on sale; pass --capacities {example}"
            )
        # A bid cannot win if it is below 0, as some of SATS' are, or for an item with no units.
        items = [item for item, capacity in supply.items() if capacity != 0]
        live = [it for it in self.bids if it.value >= 0 and all(map(supply.get, it.units))]
        if not live or not items:
            raise ValueError(f"{path} has no bids on any item that is on sale")
        prices = by_item(reserves, self.items, "reserves")
        market = Market(
            np.array([supply[item] for item in items]),
            self.bidders,
            items=items,
            reserves=[prices.get(item, 0.0) for item in items],
        )
        column = {item: index for index, item in enumerate(items)}
        bundles = np.zeros((len(live), market.n_items), dtype=np.int64)
        for bundle, bid in zip(bundles, live, strict=True):
            for item, units in bid.units.items():
                if units > (capacity := market.capacities[column[item]]):
                    raise ValueError(
                        f"{path}: bid {bid.ids[0]} of bidder {bid.bidder!r} asks for "
                        f"{units} units of {item!r}, but {capacity} are on sale"
                    )
                bundle[column[item]] = units
        ids, bidders, _, values = zip(*live, strict=True)
        bids = Bids(np.array(list(map(market.bidder, bidders))), bundles, np.array(values))
        kept, listed = (len({i for bid in each for i in bid.ids}) for each in (live, self.bids))
        description = (
            f"{listed:,} bids of {market.n_bidders:,} bidders on {market.n_items:,} items "
            f"({market.capacities.sum():,} units), from {self.kind}"
        )
        if lost := listed - kept:
            description += f"; {lost:,} cannot win, being below 0 or for an item with no units"
        return BidFile(market, bids, ids, description)


def by_item(given: PerItem, items: Collection[str], label: str) -> dict[str, float]:
    """Return the user's amounts by item. A name such as LOW also stands for LOW/1, LOW/2, ..."""
    if not isinstance(given, Mapping):
        return {} if given is None else dict.fromkeys(items, given)
    families = {item: item.partition("/")[0] for item in items}
    for name in sorted(given.keys() - {*items, *families.values()}):
        shown = ", ".join(map(repr, list(items)[:8])) + ", ..." * (len(items) > 8)
        raise ValueError(f"the {label} name {name!r}, but the file's items are {shown}")
    shared = {item: given[family] for item, family in families.items() if family in given}
    return shared | {name: given[name] for name in given if name in items}


def parse_per_item(text: str) -> PerItem:
    """Return the amounts in a flag: one for all items, or a list by name.

    Examples
    --------
    >>> parse_per_item("2"), parse_per_item("low=6, high=14")
    (2.0, {'low': 6.0, 'high': 14.0})
    """
    try:
        if "=" not in text:
            return float(text)
        pairs = [part.rsplit("=", 1) for part in text.split(",")]
        amounts = {name.strip(): float(amount) for name, amount in pairs}
    except ValueError:
        raise ValueError(f"write it like 2 or low=6,high=14, not {text!r:.60}") from None
    if len(amounts) < len(pairs):
        raise ValueError("it names an item twice")
    return amounts
