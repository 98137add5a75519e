"""From a path to bids, a market or an instance, whatever the file's format."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from _bidlab.storage import PathLike
from auctions.values import XorBidder, make_instance
from auctions.values.instance import Instance
from auctions.values.model import ValueModel
from auctions.vocabulary.arrays import Prices
from auctions.vocabulary.market import Market
from bidlab.files.bid_table import read_bid_table
from bidlab.files.cats import is_cats, read_cats
from bidlab.files.listing import BidFile, PerItem
from bidlab.files.table import parse_table
from bidlab.files.text import read_text

if TYPE_CHECKING:
    from bidlab.files.market_file import MarketFile

_FORMATS = {
    ".csv": "table",
    ".xlsx": "table",
    ".json": "document",
    ".toml": "document",
    ".cats": "cats",
}


class FileInstance(Instance):
    """An `Instance` that also has its file's `start_prices`, or None. See `read_instance`."""

    def __init__(self, bidders: Iterable[ValueModel], start_prices: Prices | None = None) -> None:
        instance = make_instance(bidders)
        super().__init__(instance.market, instance.bidders, allocate=instance.allocate)
        self.start_prices = start_prices


def read_bids(
    path: PathLike,
    *,
    capacities: PerItem = None,
    reserves: PerItem = None,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
) -> BidFile:
    r"""Read a CATS file, a CATS or JSON export of SATS, or a spreadsheet with one bid to a row.

    Parameters
    ----------
    capacities, reserves
        One number for all items, or {item: number}. Capacities are needed where bids ask for
        several units of an item and the file does not say how many there are.
    ignore
        Columns of a spreadsheet that do not change what is bid.
    decimal, sheet
        As for `read_table`.

    Examples
    --------
    >>> from auctions import settle
    >>> from pathlib import Path
    >>> path = Path("bids.csv")
    >>> _ = path.write_text("bidder,bundle,value\nann,A + B,10\nbob,A,7\ncy,B,5\n")
    >>> file = read_bids(path)
    >>> settle(file.market, file.bids).payments
    array([0., 5., 3.])
    """
    file = _read(path, capacities, reserves, ignore, decimal, sheet)
    if not isinstance(file, BidFile):
        raise ValueError(f"{path} is a market file, not a bid file; run it with `bidlab auction`")
    return file


def read_instance(
    path: PathLike,
    *,
    capacities: PerItem = None,
    reserves: PerItem = None,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
) -> FileInstance:
    r"""Read a market file, or a bid file whose bids then act as the bidders' XOR values.

    The keywords are those of `read_bids`. Only `reserves` applies to a market file, in place of
    the file's own.

    Examples
    --------
    >>> from pathlib import Path
    >>> path = Path("sale.toml")
    >>> _ = path.write_text("version = 1\nitems.pen = 2\nbidders.ann.additive.pen = [5, 3]\n")
    >>> read_instance(path).optimum().welfare
    8.0
    """
    file = _read(path, capacities, reserves, ignore, decimal, sheet)
    if not isinstance(file, BidFile):
        return FileInstance(file.bidders(), file.start_prices)
    market, bids = file.market, file.bids
    ends = np.bincount(bids.bidders, minlength=market.n_bidders).cumsum()
    owned = np.split(np.argsort(bids.bidders, kind="stable"), ends[:-1])
    return FileInstance(
        XorBidder(market, name, zip(bids.bundles[rows], bids.values[rows], strict=True))
        for name, rows in zip(market.bidders, owned, strict=True)
    )


def read_market(path: PathLike) -> Market:
    """Read the public facts in a market file, for a live auction. Its bidders need no values."""
    return _read(path).market


def _read(
    path: PathLike,
    capacities: PerItem = None,
    reserves: PerItem = None,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
) -> "BidFile | MarketFile":
    text, suffix = read_text(path, sheet), Path(path).suffix.lower()
    kind = _FORMATS.get(suffix) or _format_of(text)
    if kind != "table" and (ignore or decimal):
        raise ValueError(f"{path} is no table, and has no use for --ignore or --decimal")
    if kind == "document":
        from bidlab.files.documents import Document  # late, since tables need no pydantic
        from bidlab.files.market_file import MarketFile
        from bidlab.files.sats_json import read_sats_json

        document = Document(path, text, toml=suffix == ".toml")
        if not isinstance(document.content, list):
            if capacities is not None:
                raise ValueError(f"{path} is a market file, and has no use for --capacities")
            return MarketFile(document, reserves)
        listing = read_sats_json(document)
    elif kind == "cats":
        listing = read_cats(path, text)
    else:
        named_items = capacities if isinstance(capacities, Mapping) else ()
        listing = read_bid_table(parse_table(path, text, decimal), named_items, ignore)
    return listing.complete(path, capacities, reserves)


def _format_of(text: str) -> str:
    return "document" if text.lstrip()[0] in "[{" else "cats" if is_cats(text) else "table"
