"""The JSON exports of SATS, with XOR or XOR-Q bids."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt

from auctions.vocabulary.arrays import MAX_AMOUNT
from bidlab.files.documents import Document
from bidlab.files.listing import ListedBid, Listing
from bidlab.files.names import fold


def _no_truth_value(entry: Any) -> Any:
    if isinstance(entry, bool):
        raise ValueError("expected a number")
    return entry


_Count = Annotated[NonNegativeInt, BeforeValidator(_no_truth_value)]


class _Quantity(BaseModel):
    good: dict[str, str | int] = Field(alias="generic definition", min_length=1)
    quantity: _Count


class _Bid(BaseModel):
    value: Annotated[float, Field(ge=-MAX_AMOUNT, le=MAX_AMOUNT), BeforeValidator(_no_truth_value)]
    licenses: list[_Count] | None = None
    quantities: list[_Quantity] | None = None


class _Bidder(BaseModel):
    bidder: _Count
    bids: list[_Bid]


def read_sats_json(document: Document) -> Listing:
    """Read an array of bidders, or one of a single bidder's bids."""
    first = next(iter(document.content), None)
    several = isinstance(first, dict) and not {"bids", "bidder"}.isdisjoint(first)
    if several:
        bidders = document.validate(list[_Bidder])
    else:
        bidders = [_Bidder(bidder=0, bids=document.validate(list[_Bid]))]

    names: dict[str, int] = {}
    bids: list[ListedBid] = []
    spellings: dict[str, str] = {}
    described: set[frozenset[str]] = set()
    generic = None  # whether bids are XOR-Q; the first one decides
    for position, bidder in enumerate(bidders):
        if names.setdefault(name := str(bidder.bidder), position) != position:
            raise document.error([position, "bidder"], f"bidder {name} is listed twice")
        for index, bid in enumerate(bidder.bids):
            place: list[int | str] = [position, "bids", index] if several else [index]
            if (bid.licenses is None) == (bid.quantities is None):
                raise document.error(place, "a bid needs either 'licenses' or 'quantities'")
            if generic == (bid.quantities is None):
                raise document.error(place, "bids on 'licenses' and on 'quantities' are mixed")
            generic = bid.quantities is not None
            held = [(str(licence), 1) for licence in bid.licenses or ()]
            held += [(_name(each.good), each.quantity) for each in bid.quantities or ()]
            if len(units := dict(held)) < len(held):
                raise document.error(place, "the bid names a good twice")
            described |= {frozenset(each.good) for each in bid.quantities or ()}
            if len(described) > 1:
                raise document.error(place, "a 'generic definition' has other keys than the first")
            for item in units:
                if (twin := spellings.setdefault(fold(item), item)) != item:
                    raise document.error(place, f"{item!r} looks like another spelling of {twin!r}")
            bids.append(ListedBid((len(bids),), name, units, bid.value))

    # Numbers within the names are padded, so that 10 comes after 2.
    items = sorted(
        {item for bid in bids for item in bid.units},
        key=lambda item: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), item), item),
    )
    capacities = dict.fromkeys(items, None if generic else 1)
    return Listing("SATS' JSON export", list(names), capacities, bids)


def _name(good: dict[str, Any]) -> str:
    """Return a name such as LOW_PAIRED/3, the band before the region."""
    return "/".join(str(good[key]) for key in sorted(good))
