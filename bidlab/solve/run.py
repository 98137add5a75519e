"""Winners and payments for a file of sealed bids, within a time limit or until Ctrl-C."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from auctions import payments, search_winners
from auctions.payments.marginal import require_proof
from auctions.payments.rules import payment_rule
from auctions.payments.vickrey import vcg_from
from bidlab.files import read_bids
from bidlab.reports.terminal import show
from bidlab.settings import FOR_TABLES
from bidlab.slots import part_name
from bidlab.solve.settings import Settings
from bidlab.solve.table import Sale, record, standing, view

_QUIET = 2.0  # seconds between two lines of progress


def present(settings: Settings, as_json: bool) -> None:
    """Settle a file, and print the outcome, or as much of it as is known."""
    file = read_bids(settings.bidfile, **settings.given("capacities", "reserves", *FOR_TABLES))
    start = said = monotonic()
    sale, interrupted = None, False
    try:
        with _plain_interrupts():
            for winners in search_winners(file.market, file.bids, settings.time_limit):
                sale = Sale(file, winners, part_name(settings.payments))
                if monotonic() > said + _QUIET:
                    said = monotonic()
                    print(f"{said - start:.0f} s: {standing(winners)}", file=sys.stderr)
            assert sale
            _charge(sale, settings, start)
    except KeyboardInterrupt:
        if sale is None:
            raise
        interrupted, sale.note = True, "the search was interrupted"
        if sale.rule == "pay-as-bid":
            sale.payments = payments.pay_as_bid(file.market, file.bids, sale.winners)
    except payments.UnprovenError as error:
        assert sale
        sale.note, sale.bounds = str(error), error.bounds if sale.payments is None else None
    assert sale
    if as_json:
        print(json.dumps(record(sale)))
    else:
        show(view(sale))
    if interrupted:
        raise KeyboardInterrupt


def _charge(sale: Sale, settings: Settings, start: float) -> None:
    """Add the payments to a sale, and then their explanation if that is asked for."""
    auction, limit = (sale.file.market, sale.file.bids, sale.winners), settings.time_limit

    def left() -> float | None:
        return limit and max(start + limit - monotonic(), 0.0)

    rule = payment_rule(settings.payments)
    if rule in payments.PAYMENT_RULES.values():
        sale.payments = rule(*auction, left())  # type: ignore[call-arg]
    else:
        require_proof(sale.winners)
        sale.payments = rule(*auction)
    if settings.explain:
        economies = payments.marginal_economies(*auction, left())
        vcg = vcg_from(sale.file.market, sale.winners, economies)
        known = rule is payments.vcg_nearest
        sale.explanation = (
            vcg,
            sale.payments if known else payments.vcg_nearest(*auction, left()),
            economies,
        )


@contextmanager
def _plain_interrupts() -> Iterator[None]:
    """Unwrap a Ctrl-C that numba has passed on as the cause of another error."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause := cause and cause.__cause__:
            if isinstance(cause, KeyboardInterrupt):
                raise KeyboardInterrupt from None
        raise
