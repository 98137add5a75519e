"""Bids as a file lists them, and the market that follows from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from _bidlab.storage import PathLike
from auctions.vocabulary.arrays import MAX_CAPACITY
from auctions.vocabulary.bids import Bids
from auctions.vocabulary.market import MAX_CELLS, Market

PerItem = float | Mapping[str, float] | None  # one for all items, or by name
BidId = int | str


class Offer(NamedTuple):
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
    offers: Sequence[Offer] = field(repr=False)

    def complete(self, path: PathLike, capacities: PerItem, reserves: PerItem) -> BidFile:
        """Build the market, with the user's capacities in place of the file's."""
        if not self.offers or not self.items:
            raise ValueError(f"{path} has no bids on any item")
        if len(self.offers) * len(self.items) > MAX_CELLS:
            raise ValueError(f"{path}: bids times items may be at most {MAX_CELLS:,}")
        supply = {**self.items, **self._spread(capacities, "capacities")}
        if unknown := [item for item, capacity in supply.items() if capacity is None]:
            example = ",".join(f"{item}=N" for item in unknown[:3]) + ",..." * (len(unknown) > 3)
            raise ValueError(
                f"{path} does not say how many units are on sale; pass --capacities {example}"
            )
        prices = dict.fromkeys(self.items, 0.0) | self._spread(reserves, "reserves")
        market = Market(
            np.array(list(supply.values())),
            self.bidders,
            items=self.items,
            reserves=list(prices.values()),
        )
        column = {item: index for index, item in enumerate(self.items)}
        bundles = np.zeros((len(self.offers), market.n_items), dtype=np.int64)
        for bundle, offer in zip(bundles, self.offers, strict=True):
            for item, units in offer.units.items():
                bundle[column[item]] = min(units, MAX_CAPACITY + 1)
        if (over := bundles > market.capacities).any():
            row, index = np.argwhere(over)[0]
            offer, item = self.offers[row], market.items[index]
            raise ValueError(
                f"{path}: bid {offer.ids[0]} of bidder {offer.bidder!r} asks for "
                f"{offer.units[item]} units of {item!r}, but {market.capacities[index]} are on sale"
            )
        ids, bidders, _, values = zip(*self.offers, strict=True)
        bids = Bids(np.array(list(map(market.bidder, bidders))), bundles, np.array(values))
        description = (
            f"{len({each for row in ids for each in row}):,} bids of {market.n_bidders:,} bidders "
            f"on {market.n_items:,} items ({market.capacities.sum():,} units), from {self.kind}"
        )
        return BidFile(market, bids, ids, description)

    def _spread(self, given: PerItem, label: str) -> dict[str, float]:
        """Return amounts by item. A name such as LOW also stands for LOW/1, LOW/2, ..."""
        if not isinstance(given, Mapping):
            return {} if given is None else dict.fromkeys(self.items, given)
        families: dict[str, list[str]] = {}
        for item in self.items:
            families.setdefault(item.partition("/")[0], []).append(item)
        for name in given:
            if name not in self.items and name not in families:
                shown = ", ".join(map(repr, list(self.items)[:8])) + ", ..." * (len(self.items) > 8)
                raise ValueError(f"the {label} name {name!r}, but the file's items are {shown}")
        shared = {item: given[name] for name in given for item in families.get(name, ())}
        return shared | {name: given[name] for name in given if name in self.items}


def parse_per_item(text: str | None, flag: str) -> PerItem:
    """Return the amounts in a flag: one for all items, or a list by name.

    Examples
    --------
    >>> parse_per_item("2", "--capacities"), parse_per_item("low=6, high=14", "--capacities")
    (2.0, {'low': 6.0, 'high': 14.0})
    """
    if text is None:
        return None
    try:
        if "=" not in text:
            return float(text)
        pairs = [part.rsplit("=", 1) for part in text.split(",")]
        amounts = {name.strip(): float(amount) for name, amount in pairs}
    except ValueError:
        raise ValueError(f"write {flag} like 2 or low=6,high=14, not {text!r:.60}") from None
    if len(amounts) < len(pairs):
        raise ValueError(f"{flag} names an item twice")
    return amounts
