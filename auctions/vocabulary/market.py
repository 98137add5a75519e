"""The public facts of an auction."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from auctions.vocabulary.arrays import Bundle, Prices, check_prices, check_units

MAX_BIDDERS = 100_000
MAX_ITEMS = 100_000
MAX_CELLS = 50_000_000  # bidders times items


@dataclass(frozen=True)
class Limit:
    """What the auction's rules allow one bidder to win.

    Parameters
    ----------
    units
        Most units in all. None sets no limit.
    per_item
        Most units of each item, in the market's order; 0 bars an item. None sets no limit.

    Examples
    --------
    >>> Market([2, 2], ["ann"], limits={"ann": Limit(units=3, per_item=(2, 1))}).ceilings
    array([[2, 1]])
    """

    units: int | None = None
    per_item: Sequence[int] | None = None


class Market:
    """Items, bidders' names and rules: all that a mechanism knows before it asks.

    Parameters
    ----------
    capacities
        Units on sale of each item.
    bidders
        Names, or a number of bidders, who are then called "0", "1", ...
    items
        Names of the items; by default "0", "1", ...
    groups
        Sets of related items, by name or index, such as the licences of one region.
    limits
        Allocation limits, by bidder.
    reserves
        The least price of a unit of each item, or one for all.

    Attributes
    ----------
    ceilings : (bidders, items) ndarray
        Most units of each item that each bidder may win.
    max_units : (bidders,) ndarray
        Most units in all that each bidder may win.

    Examples
    --------
    >>> market = Market([2, 1], ["ann", "bob"], items=["low", "high"])
    >>> market.describe([2, 1])
    '2 x low, high'
    """

    def __init__(
        self,
        capacities: ArrayLike,
        bidders: int | Iterable[str],
        *,
        items: Iterable[str] | None = None,
        groups: Iterable[Iterable[int | str]] = (),
        limits: Mapping[str, Limit] | None = None,
        reserves: ArrayLike = 0.0,
    ) -> None:
        if length_hint(capacities) > MAX_ITEMS:  # a range or a view can be far too long to copy
            raise ValueError(
                f"a market needs 1 to {MAX_ITEMS:,} items, got {length_hint(capacities):,}"
            )
        self.capacities = check_units(capacities, "capacities", least=1)
        self.items = _names(self.capacities.size if items is None else items, "item", MAX_ITEMS)
        self.bidders = _names(bidders, "bidder", MAX_BIDDERS)
        self.n_bidders, self.n_items = len(self.bidders), len(self.items)
        if self.capacities.size != self.n_items:
            raise ValueError(f"{self.n_items} items have {self.capacities.size} capacities")
        if self.n_bidders * self.n_items > MAX_CELLS:
            raise ValueError(f"bidders times items may be at most {MAX_CELLS:,}")
        self._bidder_index = {name: index for index, name in enumerate(self.bidders)}
        self._item_index = {name: index for index, name in enumerate(self.items)}
        self.groups = tuple(tuple(sorted({self.item(j) for j in group})) for group in groups)
        if not all(self.groups):
            raise ValueError("an item group is empty")
        self.reserves = self.check_prices(reserves, "reserves")

        self.limits = dict(limits or {})
        self.ceilings = np.tile(self.capacities, (self.n_bidders, 1))
        self.max_units = self.ceilings.sum(axis=1)
        for name, limit in self.limits.items():
            self._impose(self.bidder(name), limit)
        for array in (self.capacities, self.reserves, self.ceilings, self.max_units):
            array.setflags(write=False)

    def _impose(self, bidder: int, limit: Limit) -> None:
        label = f"the limit of bidder {self.bidders[bidder]!r}"
        if limit.per_item is not None:
            per_item = check_units(limit.per_item, label)
            if per_item.size != self.n_items:
                raise ValueError(f"{label} has {per_item.size} entries for {self.n_items} items")
            self.ceilings[bidder] = np.minimum(per_item, self.capacities)
        self.max_units[bidder] = self.ceilings[bidder].sum()
        if limit.units is not None:
            units = check_units([limit.units], label)[0]
            self.max_units[bidder] = min(units, self.max_units[bidder])

    def bidder(self, name: str) -> int:
        """Return a bidder's index."""
        if name not in self._bidder_index:
            raise ValueError(f"unknown bidder {name!r}; the market has {_listing(self.bidders)}")
        return self._bidder_index[name]

    def item(self, key: int | str) -> int:
        """Return the index of an item, given by name or index."""
        if isinstance(key, str) and key in self._item_index:
            return self._item_index[key]
        if isinstance(key, int | np.integer) and 0 <= key < self.n_items:
            return int(key)
        raise ValueError(f"unknown item {key!r}; the market has {_listing(self.items)}")

    def check_prices(self, prices: ArrayLike, label: str = "prices") -> Prices:
        """Return one price per item as a new array, from as many or from one for all."""
        return check_prices(prices, self.n_items, label)

    def check_bundle(self, bidder: int, bundle: ArrayLike | Mapping[str, int]) -> Bundle:
        """Return a bundle that the bidder may win as a new array, from counts or {item: units}."""
        label = f"the bundle of bidder {self.bidders[bidder]!r}"
        if isinstance(bundle, Mapping):
            try:
                by_index = {self.item(item): units for item, units in bundle.items()}
            except ValueError as error:
                raise ValueError(f"{label} has an {error}") from None
            bundle = [by_index.get(item, 0) for item in range(self.n_items)]
        units = check_units(bundle, label)
        if units.size != self.n_items:
            raise ValueError(f"{label} has {units.size} entries for {self.n_items} items")
        if (over := units > self.ceilings[bidder]).any():
            item = over.argmax()
            raise ValueError(
                f"{label} has {units[item]} units of item {self.items[item]!r}, "
                f"but may have at most {self.ceilings[bidder, item]}"
            )
        if units.sum() > self.max_units[bidder]:
            raise ValueError(
                f"{label} has {units.sum()} units, but may have at most {self.max_units[bidder]}"
            )
        return units

    def describe(self, bundle: ArrayLike) -> str:
        """Spell a bundle out with the items' names."""
        held = zip(self.items, np.asarray(bundle), strict=True)
        return ", ".join(item if n == 1 else f"{n} x {item}" for item, n in held if n)

    def to_dict(self) -> dict[str, Any]:
        """Return the market as plain data."""
        return {
            "capacities": self.capacities.tolist(),
            "bidders": list(self.bidders),
            "items": list(self.items),
            "groups": [list(group) for group in self.groups],
            "limits": {
                name: {key: np.asarray(bound).tolist() for key, bound in asdict(limit).items()}
                for name, limit in self.limits.items()
            },
            "reserves": self.reserves.tolist(),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Market":
        """Invert `to_dict`."""
        limits = {name: Limit(**limit) for name, limit in data["limits"].items()}
        return cls(**{**data, "limits": limits})

    def replace(self, **changes: Any) -> "Market":
        """Return a copy with some of the constructor's arguments changed."""
        return Market(**{**self.to_dict(), "limits": self.limits, **changes})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Market) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        units = self.capacities.sum()
        return f"<Market of {self.n_bidders} bidders and {self.n_items} items ({units} units)>"


def _names(names: int | Iterable[str], noun: str, most: int) -> tuple[str, ...]:
    listed = range(names) if isinstance(names, int | np.integer) else tuple(names)
    if not 1 <= len(listed) <= most:
        raise ValueError(f"a market needs 1 to {most:,} {noun}s, got {len(listed):,}")
    if isinstance(listed, range):
        return tuple(map(str, listed))
    if isinstance(names, str) or not all(isinstance(name, str) for name in listed):
        raise ValueError(f"{noun} names must be a list of strings, got {names!r:.60}")
    name, count = Counter(listed).most_common(1)[0]
    if count > 1:
        raise ValueError(f"the {noun} name {name!r} is used {count} times")
    return listed


def _listing(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")
