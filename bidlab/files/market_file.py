"""Market files: items, rules, bidders and their values, in TOML or JSON."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from auctions.values import AdditiveBidder, UnitDemandBidder, XorBidder
from auctions.values.model import ValueModel
from auctions.vocabulary.arrays import MAX_AMOUNT, MAX_CAPACITY, Prices
from auctions.vocabulary.market import Limit, Market
from bidlab.files.documents import Document, Place
from bidlab.files.listing import PerItem, by_item

VERSION = 1


def _whole(entry: Any) -> Any:
    return int(entry) if isinstance(entry, float) and entry.is_integer() else entry


def _count_names(entry: Any) -> Any:
    listed = isinstance(entry, list) and all(isinstance(name, str) for name in entry)
    return dict(Counter(entry)) if listed else entry


def _as_item(entry: Any) -> Any:
    return entry if isinstance(entry, dict) else {"capacity": entry}


_Amount = Annotated[float, Field(ge=0, le=MAX_AMOUNT)]
_Count = Annotated[int, Field(ge=0, le=MAX_CAPACITY), BeforeValidator(_whole)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Item(_Entry):
    capacity: Annotated[int, Field(ge=1, le=MAX_CAPACITY), BeforeValidator(_whole)] = 1
    reserve: _Amount = 0.0
    start_price: Annotated[_Amount, Field(gt=0)] | None = None


class _Bid(_Entry):
    bundle: Annotated[dict[str, _Count], BeforeValidator(_count_names)]
    value: _Amount


class _Bidder(_Entry):
    max_units: _Count | None = None
    max_per_item: dict[str, _Count] = {}
    xor: list[_Bid] | None = None
    additive: dict[str, _Amount | list[_Amount]] | None = None
    unit_demand: dict[str, _Amount] | None = None


class _File(_Entry):
    format: Literal["bidlab-market"] = "bidlab-market"
    version: Literal[1]
    description: str = ""
    items: dict[str, Annotated[_Item, BeforeValidator(_as_item)]] = Field(min_length=1)
    groups: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    bidders: dict[str, _Bidder] = Field(min_length=1)


class MarketFile:
    """A checked market file: its `market`, and its `start_prices` or None."""

    def __init__(self, document: Document, reserves: PerItem = None) -> None:
        version = document.content.get("version") if isinstance(document.content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise document.error(["version"], f"this bidlab reads up to {VERSION}; upgrade it")
        self._document, self._file = document, document.validate(_File)
        items = self._file.items
        for place, name in self._mentions():
            if name not in items:
                raise document.error(place, f"there is no item {name!r}")
        limits = {
            name: Limit(
                bidder.max_units,
                [bidder.max_per_item.get(item, items[item].capacity) for item in items],
            )
            for name, bidder in self._file.bidders.items()
            if bidder.max_units is not None or bidder.max_per_item
        }
        given = by_item(reserves, items, "reserves")
        with self._at(["items"]):
            self.market = Market(
                [item.capacity for item in items.values()],
                self._file.bidders,
                items=items,
                groups=self._file.groups.values(),
                limits=limits,
                reserves=[given.get(name, item.reserve) for name, item in items.items()],
            )
        self.start_prices = self._start_prices()

    def bidders(self) -> list[ValueModel]:
        """Return the bidders' value models."""
        return [self._model(name, entry) for name, entry in self._file.bidders.items()]

    def _model(self, name: str, entry: _Bidder) -> ValueModel:
        for index, bid in enumerate(entry.xor or ()):
            place: Place = ["bidders", name, "xor", index]
            if bid.value and not any(bid.bundle.values()):
                raise self._document.error(place, "the empty bundle must be worth 0")
            for item, units in bid.bundle.items():
                if units > (capacity := self._file.items[item].capacity):
                    raise self._document.error(place, f"only {capacity} of {item!r} are on sale")
        with self._at(["bidders", name]):
            match entry.xor, entry.additive, entry.unit_demand:
                case list(bids), None, None:
                    return XorBidder(self.market, name, [(bid.bundle, bid.value) for bid in bids])
                case None, dict(values), None:
                    return AdditiveBidder(self.market, name, values)
                case None, None, dict(values):
                    return UnitDemandBidder(self.market, name, values)
            raise ValueError("a simulated bidder needs one of 'xor', 'additive' and 'unit_demand'")

    def _start_prices(self) -> Prices | None:
        items = self._file.items
        given = {name: item.start_price for name, item in items.items() if item.start_price}
        for name, item in items.items() if given else ():
            if name not in given:
                raise self._document.error(["items", name], "give all items a start_price, or none")
            if given[name] < item.reserve:
                raise self._document.error(["items", name], "the start_price is below the reserve")
        # The user's reserves may be above the file's.
        return self.market.reserves.clip(min=list(given.values())) if given else None

    def _mentions(self) -> Iterator[tuple[Place, str]]:
        """Yield each use of an item's name."""
        for group, members in self._file.groups.items():
            yield from ((("groups", group, index), item) for index, item in enumerate(members))
        for name, bidder in self._file.bidders.items():
            for key in ("max_per_item", "additive", "unit_demand"):
                yield from (
                    (["bidders", name, key, item], item) for item in getattr(bidder, key) or ()
                )
            for index, bid in enumerate(bidder.xor or ()):
                yield from (
                    (("bidders", name, "xor", index, "bundle"), item) for item in bid.bundle
                )

    @contextmanager
    def _at(self, place: Place) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise self._document.error(place, str(error)) from None
