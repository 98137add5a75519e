"""The end of an auction: winners with ties drawn by lot, and the check of a stated outcome."""

import hashlib

import numpy as np

from auctions.payments import PaymentRule
from auctions.payments.rules import payment_rule
from auctions.vocabulary.bids import Bids, Outcome, Winners
from auctions.vocabulary.market import Market
from auctions.vocabulary.reports import Reports
from auctions.winners.determination import determine_winners, surpluses

_ROUNDING = 1e-9  # of the welfare: by so much may another machine's amounts differ


def draw_winners(reports: Reports, seed: int) -> Winners:
    """Determine the winners, with the bidders in an order that their names and `seed` decide."""
    market, bids = reports.market, reports.bids()
    names = sorted(market.bidders, key=lambda name: _lot(seed, name))
    places = np.argsort([market.bidder(name) for name in names])
    rows = np.argsort(places[bids.bidders], kind="stable")
    drawn = Bids(places[bids.bidders[rows]], bids.bundles[rows], bids.values[rows])
    won = determine_winners(market.replace(bidders=names), drawn)
    return Winners(np.sort(rows[won.winning_bids]), won.allocation[places], won.values[places])


def charge(reports: Reports, winners: Winners, rule: str | PaymentRule) -> Outcome:
    """Return the outcome in which `winners` pay by a rule, or by the rule of that name."""
    payments = np.asarray(payment_rule(rule)(reports.market, reports.bids(), winners), np.float64)
    return Outcome(winners.winning_bids, winners.allocation, winners.values, payments)


def check_outcome(reports: Reports, stated: Outcome, rule: str | PaymentRule) -> None:
    """Refuse an outcome that does not follow from the reports. Any of tied optima does."""
    market, bids = reports.market, reports.bids()
    if not _is_optimal(market, bids, stated.winning_bids):
        raise ValueError("the record's winning bids cannot be derived from its answers")
    won = bids[stated.winning_bids]
    allocation, values = np.zeros_like(market.ceilings), np.zeros(market.n_bidders)
    allocation[won.bidders], values[won.bidders] = won.bundles, won.values
    derived = charge(reports, Winners(stated.winning_bids, allocation, values), rule)
    for key in ("allocation", "values", "payments"):
        said, found = getattr(stated, key), getattr(derived, key)
        slack = 0 if key == "allocation" else _ROUNDING * derived.welfare
        if said.shape != found.shape or not np.allclose(said, found, 0, slack):
            raise ValueError(f"the record's {key} cannot be derived from its answers")


def _is_optimal(market: Market, bids: Bids, rows: np.ndarray) -> bool:
    if rows.ndim != 1 or not np.isin(rows, np.arange(len(bids))).all():
        return False
    won, best = bids[rows], determine_winners(market, bids)
    if np.unique(won.bidders).size < len(won) or (won.bundles.sum(0) > market.capacities).any():
        return False
    gains = surpluses(market, bids)
    return gains[rows].sum() >= gains[best.winning_bids].sum() - _ROUNDING * best.welfare


def _lot(seed: int, name: str) -> bytes:
    return hashlib.sha256(f"{seed} {name!a}".encode()).digest()
