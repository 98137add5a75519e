"""Selling one item a round to several buyers, by learning which truthful auction to run."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from multiscale.checks import Floats, Seed, count, vector
from multiscale.learners.base import Choice, FullInformation, stretches
from multiscale.pricing.algorithms import FULL_INFORMATION, Algorithm, Problem, build
from multiscale.pricing.experts import Experts, MyersonType, ReserveAndCap
from multiscale.pricing.hindsight import guarded_sales
from multiscale.pricing.menu import MAX_PRICE, Menu, check_values
from multiscale.pricing.pricers import AuctionPricer
from multiscale.pricing.seller import Sales, Seller

MAX_BUYERS = 100_000
_SPAN = 1e18


class Award(NamedTuple):
    """The winner's position among the bids, or None, and her payment."""

    winner: int | None
    payment: float


class FixedAuction(NamedTuple):
    """What one auction for all rounds would have brought."""

    expert: int
    revenue: float
    profit: float
    market_share: float


class MultiBuyerAuction(Seller[FullInformation]):
    """Each round, commit to a truthful auction, then see all bids.

    Parameters
    ----------
    low, high, ratio, prices, cost, algorithm, horizon, epsilon, seed
        As for `AuctionPricer`. The auctions grow with the square of the prices, so without `high`
        the grid has a `ratio` of 1.2, and ends 1e18 times above its start.
    experts
        "reserve-and-cap": second-price auctions, for any number of buyers. "myerson": all
        Myerson-type auctions, which can favour a buyer, but are too many beyond 10 prices for two
        buyers or 5 for three.
    buyers
        The number of buyers, which "myerson" needs. An absent buyer bids 0.

    Examples
    --------
    >>> auction = MultiBuyerAuction(prices=[10, 20, 40], seed=0)
    >>> auction.observe(auction.offer(), bids=[12, 45, 3])
    Award(winner=1, payment=12.0)
    >>> auction.experts.describe(auction.offer().arm)
    'second price, reserve 40, cap 40'
    """

    def __init__(
        self,
        low: float | None = None,
        high: float | None = None,
        *,
        ratio: float | None = None,
        prices: ArrayLike | None = None,
        cost: float = 0.0,
        experts: Literal["reserve-and-cap", "myerson"] = "reserve-and-cap",
        buyers: int | None = None,
        algorithm: Algorithm = "guarded-leader",
        horizon: int | None = None,
        epsilon: float | None = None,
        seed: Seed = None,
    ) -> None:
        if experts not in ("reserve-and-cap", "myerson"):
            raise ValueError(f"experts must be 'reserve-and-cap' or 'myerson', got {experts!r}")
        ratio = (1.2 if high is None else 1.1) if ratio is None else ratio
        self.menu = menu = Menu(low, high, ratio=ratio, prices=prices, cost=cost, span=_SPAN)
        self.buyers = count(buyers, "buyers", MAX_BUYERS) if experts == "myerson" else None
        tops = self.experts.tops
        if (prior := menu.summable_prior()) is not None:  # auctions of one range share its weight
            prior = prior[tops] / np.bincount(tops)[tops]
        problem = Problem(menu.margins[tops], seed, horizon, epsilon, prior)
        learner = build(algorithm, FULL_INFORMATION, problem)
        super().__init__(menu, learner, FullInformation, tops.size)

    @cached_property
    def experts(self) -> Experts:
        """The auctions among which the learner chooses."""
        if self.buyers is None:
            return ReserveAndCap(self.menu.prices)
        return MyersonType(self.menu.prices, self.buyers)

    def offer(self) -> Choice:
        """Commit to an auction for the next round; its `arm` indexes `experts`."""
        choice = Choice(self._offered, *self.learner.draw())
        self._ledger.add(choice)
        self._offered += 1
        return choice

    def observe(self, offer: Choice | int, bids: ArrayLike) -> Award:
        """Run an open offer's auction on one round's bids, and learn from them."""
        round_, expert, _ = self._ledger.find(offer)
        row = self._check(vector(bids, "bids", 0, MAX_PRICE)[None])
        winner, payment = self.experts.winner(expert, row[0])
        self.learner.play_mixed(self.rewards(row))
        self._settle(round_, payment)
        return Award(winner if payment else None, payment)

    def run(self, bids: ArrayLike, trace: bool = False) -> Sales:
        """Play a (rounds, buyers) matrix of bids. A trace holds the payments, 0 for no sale."""
        return self._replay(self._check(bids), self.experts.tops.size, trace)

    def rewards(self, bids: ArrayLike) -> Floats:
        """Return the (rounds, experts) matrix of what each auction would earn over the cost."""
        return self._margins(self.experts.payments(self._check(bids)))

    def best_in_hindsight(self, bids: ArrayLike, delta: float = 0.0) -> FixedAuction:
        """Return the most profitable of the `experts` on these bids.

        With `delta`, bids are first capped at the highest value that the top bid reaches in that
        share of the rounds.
        """
        matrix = self._check(bids)
        if not len(matrix):
            raise ValueError("there are no bids to price")
        if least := guarded_sales(delta, len(matrix)):
            matrix = np.minimum(matrix, np.sort(matrix.max(axis=1))[-least])
        revenue, sales = self.experts.totals(matrix)
        profit = revenue - self.menu.cost * sales
        best = int(profit.argmax())
        share = sales.item(best) / len(matrix)
        return FixedAuction(best, revenue.item(best), profit.item(best), share)

    def _check(self, bids: ArrayLike) -> Floats:
        matrix = check_values(bids, ndim=2, label="bids")
        if not matrix.shape[1] or self.buyers not in (None, matrix.shape[1]):
            raise ValueError(
                f"expected bids of {self.buyers or 'some'} buyers, got {matrix.shape[1]}"
            )
        return matrix

    def _margins(self, payments: Floats) -> Floats:
        return np.maximum(payments - self.menu.cost, 0) if self.menu.cost else payments

    def _play(self, values: Floats, rows: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        payments = self.experts.payments(values)
        paid = payments[np.arange(len(values)), self.learner.play(self._margins(payments))]
        return paid, paid > 0

    def _attributes(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "experts"}


def online_to_offline(seller: AuctionPricer | MultiBuyerAuction, samples: ArrayLike) -> Floats:
    """Train on independent samples, and return the average of the distributions played.

    A price (or auction) drawn from it earns, in expectation, the seller's mean revenue per round.
    So the regret bound, divided by the number of samples, bounds the loss on a fresh buyer. The
    seller's learner is trained; its accounts do not change.

    Examples
    --------
    >>> online_to_offline(AuctionPricer(prices=[1, 2, 3]), [2, 2, 2, 2])
    array([0.25, 0.75, 0.  ])
    """
    values = check_values(samples, 1 if isinstance(seller, AuctionPricer) else 2, "samples")
    if not len(values):
        raise ValueError("there are no samples")
    total = np.zeros_like(seller.learner.ranges)
    for rows in stretches(len(values), total.size):
        total += seller.learner.play_mixed(seller.rewards(values[rows])).sum(axis=0)
    return total / len(values)
