"""Posting a price, and learning only whether it sold."""

import copy
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from multiscale.checks import Floats, Indices, Seed, check_arm, count, ticket_id
from multiscale.learners.base import Bandit
from multiscale.pricing.algorithms import (
    DEFAULT_POSTED,
    EVEN_GRIDS,
    POSTED,
    RENAMED,
    Algorithm,
    Problem,
    build,
    even_menu,
)
from multiscale.pricing.book import LOW_BITS, Book
from multiscale.pricing.controls import OutOfStock, Stock, allowed_arms, check_step, whole
from multiscale.pricing.counts import check_counts, check_log
from multiscale.pricing.estimate import LEVEL, Curve, Effect, Estimate, effects
from multiscale.pricing.features import Features
from multiscale.pricing.guarded_demand import GuardedDemand
from multiscale.pricing.menu import Menu, check_values
from multiscale.pricing.model.staircase import STRIDE
from multiscale.pricing.pricers import Offer, Pricer
from multiscale.pricing.seller import Sales

_FINE = 20_000  # prices on a grid that stands for all prices


class PostedPricer(Pricer[Bandit]):
    """Post a price, and learn only whether it sold. Threads may share one.

    Parameters
    ----------
    low, high, ratio, prices, cost
        The `Menu`. The pricer maximises its margin over the cost. `high` may be far too high,
        or left out.
    features
        The number of each buyer's features, or their names. Each is a number or text.
    stock
        The units to sell to the next `horizon` visitors.
    max_step
        The largest change from one price to the next, as a share of the first.
    algorithm
        A name from `POSTED`, or a function that makes a `Bandit` from the margins. Only the
        default has a model of demand, which features, steps, counts and estimates need.
    horizon, epsilon
        One of them tunes the algorithms that need it. The default needs neither.
    seed
        Drives the random offers.

    Examples
    --------
    >>> pricer = PostedPricer(low=1, high=1e6, seed=0)
    >>> for value in np.random.default_rng(0).uniform(0, 100, 10_000):
    ...     offer = pricer.offer()
    ...     pricer.observe(offer, sold=value >= offer.price)
    >>> pricer.revenue / pricer.rounds > 23  # the best price, 50, earns 25
    True
    >>> 40 < pricer.best_price < 60, pricer.demand([50]).mean.round(1)
    (True, array([0.5]))
    """

    def __init__(
        self,
        low: float | None = None,
        high: float | None = None,
        *,
        ratio: float = 1.1,
        prices: ArrayLike | None = None,
        cost: float = 0.0,
        features: int | Sequence[str] = 0,
        stock: int | None = None,
        max_step: float | None = None,
        algorithm: Algorithm = DEFAULT_POSTED,
        horizon: int | None = None,
        epsilon: float | None = None,
        seed: Seed = None,
    ) -> None:
        menu = Menu(low, high, ratio=ratio, prices=prices, cost=cost)
        self._features = Features(features)
        self._listed = {"low": low, "high": high, "ratio": ratio, "prices": _copy(prices)}
        self._stock = None if stock is None else Stock(stock, horizon)
        self._step = check_step(max_step, menu.prices)
        self._last: float | None = None
        prior, size = _exploration(menu), len(self._features.names)
        if isinstance(algorithm, str) and RENAMED.get(algorithm, algorithm) == DEFAULT_POSTED:
            learner = GuardedDemand(menu, prior=prior, features=size, seed=seed)
        else:
            if isinstance(algorithm, str) and algorithm in EVEN_GRIDS:
                menu = even_menu(menu, algorithm, horizon)
            learner = build(algorithm, POSTED, Problem(menu.margins, seed, horizon, epsilon, prior))
            if isinstance(learner, GuardedDemand):  # one's own, which was told only the margins
                learner.change_menu(menu, prior)
        super().__init__(menu, learner, Bandit, menu.prices.size)
        self._ledger: Book = Book(size)
        self._lock, self._costs_saved = threading.RLock(), 0.0
        limited = size or stock is not None or max_step is not None
        self._plain = isinstance(learner, GuardedDemand) and not limited  # offers need no checks
        if size != (learner.features if isinstance(learner, GuardedDemand) else 0):
            raise ValueError(f"features need the default algorithm, {DEFAULT_POSTED}")
        if max_step is not None:
            self._model("max_step")

    @property
    def profit(self) -> float:
        """Revenue less the cost of the units sold, each at the cost of its time."""
        return super().profit + self._costs_saved

    @property
    def stock(self) -> int | None:
        """The units that are not sold, those in open offers included; None without a stock."""
        return None if self._stock is None else self._stock.units

    @property
    def probabilities(self) -> Floats:
        """The chance of each price in the next offer, if no price is ruled out."""
        with self._lock:
            self._set_pace()
            return super().probabilities

    @property
    def open_offers(self) -> list[Offer]:
        """The offers that have not been answered, oldest first."""
        with self._lock:
            return [Offer(*ticket[:4]) for ticket in self._ledger.open.values()]

    def offer(self, features: Any = None, *, allowed: ArrayLike | None = None) -> Offer:
        """Return a price for the next buyer. Any number of offers may be open at once.

        Parameters
        ----------
        features
            The buyer's, if the pricer has any: a list, or a mapping by name.
        allowed
            The prices of the menu that this buyer may be offered.

        Raises
        ------
        OutOfStock
            If every unit is sold, or held by an open offer.
        """
        self._lock.acquire()  # here and in `observe`, `with` would cost a tenth of the time
        try:
            if features is None and allowed is None and self._plain:
                (arm, probability), row = self.learner.draw(), ()
            else:
                arm, probability, row = self._draw(features, allowed)
            self._last = price = self.menu.prices.item(arm)
            book = self._ledger
            offer = tuple.__new__(
                Offer, (book.tag + (self._offered & LOW_BITS), arm, price, probability)
            )
            book.add(offer + row if row else offer)
            self._offered += 1
            return offer
        finally:
            self._lock.release()

    def observe(self, offer: Offer | int, sold: bool) -> None:
        """Learn whether an open offer sold. A refusal may later be corrected into a sale."""
        if sold is not True and sold is not False:
            sold = _outcome(sold)
        self._lock.acquire()
        try:
            book, stock, learner = self._ledger, self._stock, self.learner
            if (
                stock is not None
                and sold
                and stock.units <= len(book.open)
                and book.find_refused(ticket_id(offer, "offer")) is not None
            ):
                raise OutOfStock("the unit of this refused offer has gone to another buyer")
            ticket, corrects = book.close(offer, sold)
            round_, price = self._offered - ((self._offered - ticket[0]) & LOW_BITS), ticket[2]
            if isinstance(learner, GuardedDemand):
                learner.hear(round_, ticket, sold, corrects)
            elif not corrects:  # other learners cannot take an outcome back
                learner.learn(round_, ticket[1], ticket[3], (price - self.menu.cost) * sold)
            self.rounds += not corrects
            if sold:
                self.sales += 1
                self.revenue += price
                if stock is not None:
                    stock.units -= 1
        finally:
            self._lock.release()

    def run(self, values: ArrayLike, trace: bool = False, *, features: Any = None) -> Sales:
        """Make an offer to each buyer in turn, in compiled loops; return the accounts.

        The learner is told no more than `observe` would tell it. `features` has a row for each
        buyer. With `trace`, the result also holds every price and outcome; the price is infinite
        where the stock had run out.
        """
        buyers = check_values(values)
        with self._lock:
            rows, codes = self._features.rows(features, buyers.size)
            self._adopt(codes)
            return self._replay(buyers, 1, trace, rows)

    def record(
        self, price: ArrayLike, visitors: ArrayLike, sales: ArrayLike, features: Any = None
    ) -> None:
        """Learn from a period in which the seller chose the price, and add it to the accounts.

        Lists stand for several periods, oldest first, and then `features` has a row for each.
        """
        model, counts = self._model("record"), check_counts(price, visitors, sales)
        if (counts[:, 1:] % 1).any():
            raise ValueError("visitors and sales must be whole numbers")
        seen, sold = (int(total) for total in counts[:, 1:].sum(axis=0))
        with self._lock:
            if max(map(np.ndim, (price, visitors, sales))):
                rows, codes = self._features.rows(features, len(counts))
            else:
                row, codes = self._features.row(features)
                rows = row[None]
            if (stock := self._stock) is not None:
                if sold > (free := stock.units - len(self._ledger.open)):
                    raise OutOfStock(f"{sold} sales are more than the {free} units at hand")
                stock.units, stock.visitors = stock.units - sold, stock.visitors - seen
            self._adopt(codes)
            model.record(np.hstack([counts, rows]))
            self.rounds, self.sales = self.rounds + seen, self.sales + sold
            self.revenue += float(counts[:, 0] @ counts[:, 2])
            self._last = counts.item(-1, 0) if len(counts) else self._last

    def warm_start(self, prices: ArrayLike, sold: ArrayLike, features: Any = None) -> None:
        """Learn from a log of earlier offers, in any order. It does not enter the accounts."""
        model, counts = self._model("warm_start"), check_log(prices, sold)
        with self._lock:
            rows, codes = self._features.rows(features, len(counts))
            self._adopt(codes)
            model.warm_start(np.hstack([counts, rows]))

    def estimate(self, features: Any = None) -> Estimate:
        """Return what is known of the present demand, for a buyer with these features."""
        with self._lock:
            row, model = self._features.known_row(features), self._model("an estimate")
            self._set_pace()
            pace = np.inf if model.features else model.pace
            model = model.reviewed()
            limits = pace, model.worth, model.boldest(STRIDE)
            return Estimate(model.draws(row), self.prices, self.menu.cost, *limits)

    def demand(
        self, prices: ArrayLike | None = None, features: Any = None, level: float = LEVEL
    ) -> Curve:
        """Return the chance of a sale at these prices, or on the menu, with its interval."""
        return self.estimate(features).demand(prices, level)

    @property
    def best_price(self) -> float:
        """The price on the menu that seems best now. With features, ask `estimate` for it."""
        return self.estimate().best_price

    def effects(self) -> list[Effect]:
        """Return what each feature does to the best price, with an interval."""
        with self._lock:
            self._set_pace()
            model, menu = self._model("effects").reviewed(), self.menu
            # All prices count, and not just the menu's, but none that no sale has come near.
            top = np.clip(model.boldest(STRIDE**2), *menu.prices[[0, -1]])
            prices = np.geomspace(menu.prices[0], top, _FINE)
            judge = partial(Estimate, prices=prices, cost=menu.cost, worth=model.worth)
            return effects(model.belief, self._features, judge)

    def restock(self, units: int, horizon: int | None = None) -> None:
        """Add units to the stock. `horizon` is the new number of visitors still to come."""
        with self._lock:
            if self._stock is None:
                raise ValueError("this pricer has no stock: give stock= at the start")
            visitors = self._stock.visitors if horizon is None else count(horizon, "horizon")
            self._stock.units += whole(units, "units")
            self._stock.visitors = visitors
            if isinstance(self.learner, GuardedDemand):
                self.learner.interrupt()

    def change_menu(
        self,
        low: float | None = None,
        high: float | None = None,
        *,
        ratio: float | None = None,
        prices: ArrayLike | None = None,
        cost: float | None = None,
    ) -> None:
        """Change the prices or the cost, and keep what was learned. What is not given stays."""
        with self._lock:
            model = self._model("change_menu")
            given = {"low": low, "high": high, "ratio": ratio, "prices": _copy(prices)}
            given = {name: value for name, value in given.items() if value is not None}
            other_kind = ("low", "high") if prices is not None else ("prices",) * bool(given)
            listed: dict[str, Any] = self._listed | dict.fromkeys(other_kind) | given
            menu = Menu(**listed, cost=self.menu.cost if cost is None else cost)
            check_step(self._step, menu.prices)
            model.change_menu(menu, _exploration(menu))
            self._costs_saved += (menu.cost - self.menu.cost) * self.sales
            self.menu, self._listed = menu, listed

    def to_dict(self) -> dict[str, Any]:
        with self._lock:
            return super().to_dict()

    def _model(self, purpose: str) -> GuardedDemand:
        if not isinstance(self.learner, GuardedDemand):
            raise ValueError(f"{purpose} needs the default algorithm, {DEFAULT_POSTED}")
        return self.learner

    def _adopt(self, codes: list[dict[str, int] | None]) -> None:
        if codes is not self._features.codes:
            for feature, category in self._features.adopt(codes):
                self._model("features").belief.add_category(feature, category)

    def _set_pace(self) -> None:
        if self._stock is not None and isinstance(self.learner, GuardedDemand):
            self.learner.pace = self._stock.pace(len(self._ledger.open))
            self.learner.patience = self._stock.patience

    def _allowed(self, prices: ArrayLike | None) -> Indices | None:
        if prices is None and self._step is None:
            return None
        self._model("allowed")
        return allowed_arms(self.menu.prices, prices, self._last, self._step)

    def _draw(self, features: Any, allowed: ArrayLike | None) -> tuple[int, float, tuple]:
        (row, codes), arms = self._features.row(features), self._allowed(allowed)
        if self._stock is not None and self._stock.units <= len(self._ledger.open):
            self._stock.visitors -= 1  # she came all the same
            raise OutOfStock("every unit is sold, or held by an open offer")
        self._adopt(codes)
        self._set_pace()
        model = self.learner
        if isinstance(model, GuardedDemand):
            arm, probability = model.draw(row, arms)
        else:
            arm, probability = model.draw()
        arm = check_arm(arm, self.menu.prices.size)
        if self._stock is not None:
            self._stock.visitors -= 1
        return arm, probability, tuple(row.tolist())

    def _play(self, values: Floats, rows: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        reach, prices = self.menu.reach(values), np.full(values.size, np.inf)
        learner, stock, done = self.learner, self._stock, 0
        while done < values.size:
            self._set_pace()
            size = values.size - done if self._step is None else 1
            if stock is not None:  # so few that they cannot buy more than there is
                if not (size := min(size, stock.units - len(self._ledger.open))):
                    stock.visitors -= values.size - done
                    break
                if isinstance(learner, GuardedDemand):
                    size = min(size, learner.until_review())
            part = slice(done, done + size)
            if isinstance(learner, GuardedDemand):
                arms = learner.sell(reach[part], rows[part], self._allowed(None))
            else:
                arms = learner.sell(reach[part])
                check_arm(arms.min(), self.menu.prices.size)
            prices[part] = self.menu.prices[arms]
            done, self._last = part.stop, prices.item(part.stop - 1)
            if stock is not None:
                stock.units -= int(np.count_nonzero(arms < reach[part]))
                stock.visitors -= size
        self._offered -= values.size - done  # the rest got no offer
        return prices, values >= prices

    def _attributes(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def _restore(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _lock=threading.RLock())

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return copy.deepcopy(self._attributes())

    __setstate__ = _restore

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        old = state["learner"]
        if old["kind"] == "GuardedUCB":  # it knew only the margins
            state = state | {"learner": old | {"state": old["state"] | {"menu": state["menu"]}}}
        attributes = super()._upgrade(state)
        menu, book = attributes["menu"], Book()
        book.open = {
            key: (*ticket[:3], ticket[3] or np.nan)
            for key, ticket in attributes["_ledger"].open.items()
        }
        listed = {"low": None, "high": None, "ratio": 1.1, "prices": menu.prices}
        new = {"_features": Features(0), "_listed": listed, "_costs_saved": 0.0, "_ledger": book}
        new["_plain"] = isinstance(attributes["learner"], GuardedDemand)
        return attributes | new | dict.fromkeys(["_stock", "_step", "_last"])


def _exploration(menu: Menu) -> Floats | None:
    return None if menu.bounded else 1 / np.arange(1.0, menu.prices.size + 1) ** 2


def _copy(prices: ArrayLike | None) -> Floats | None:
    return None if prices is None else np.array(prices, dtype=np.float64)


def _outcome(sold: object) -> bool:
    if isinstance(sold, np.bool_) or (isinstance(sold, int | float | np.number) and sold in (0, 1)):
        return bool(sold)
    raise ValueError(f"sold must be True or False, got {sold!r:.60}")
