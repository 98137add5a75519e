"""The default learner for posted prices: a model of demand under a multi-scale guard."""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import Floats, Indices, Seed, distribution
from multiscale.learners.anytime import AnytimeBandit
from multiscale.learners.base import Bandit
from multiscale.pricing.backlog import PERIOD, Backlog, Batch
from multiscale.pricing.guard import Guard
from multiscale.pricing.menu import Menu
from multiscale.pricing.model import policy
from multiscale.pricing.model.belief import DRAWS, Belief
from multiscale.pricing.model.filters import PRICE, SALES, VISITORS
from multiscale.pricing.model.staircase import Staircase

NEWS = 0.2  # the offers between two reviews add this share to what is known, at most
BOLDNESS = 4  # after s sales, a price must promise odds of about 1 / sqrt(BOLDNESS s)
PICKS = 12  # curves drawn at a review, among which buyers without features are shared out
WIDEST = 1e12  # the ratio of prices that the prior covers on a menu without a top
LONGEST = 1000  # the most visitors' time that a recorded period counts as, however busy
BUYERS = 32  # the latest ones stand for those to come, when a unit in stock is valued

_NO_ROW = np.empty(0)


class GuardedDemand(Bandit):
    """Thompson sampling from a model of demand, until some fixed price is clearly doing better.

    The actions are prices, and any positive reward is a sale. The model is a `Belief` over smooth
    curves that drift, mixed with a `Staircase`. It is brought up to date at *reviews*, which come
    less often as it settles, and which draw the offers up to the next. Should the `Guard` trip,
    `AnytimeBandit` takes over for good.

    Parameters
    ----------
    ranges
        The margins, rising, or the `Menu`.
    prior
        Weights with which to explore; uniform by default.
    features
        The number of a buyer's features.
    seed
        Drives the offers.

    Examples
    --------
    >>> learner = GuardedDemand([1, 2, 4, 8], seed=0)
    >>> _ = learner.run([[1, 2, 4, 0]] * 200)
    >>> int(learner.probabilities.argmax()), learner.tripped
    (2, False)
    """

    _former_kinds = ("GuardedUCB",)

    def __init__(
        self,
        ranges: ArrayLike | Menu,
        *,
        prior: ArrayLike | None = None,
        features: int = 0,
        seed: Seed = None,
    ) -> None:
        super().__init__(ranges.margins if isinstance(ranges, Menu) else ranges, False, seed)
        if (np.diff(self.ranges) <= 0).any():
            raise ValueError("the ranges of GuardedDemand are margins, and must rise")
        menu = ranges if isinstance(ranges, Menu) else Menu.of_margins(self.ranges)
        low, high = np.log(menu.prices[[0, -1]]).tolist()
        high = high if menu.bounded else min(high, low + math.log(WIDEST))
        self.belief = Belief((low + high) / 2, max(high - low, 1.0) / 2, features)
        self.features, self._backlog = features, Backlog(features)
        self.pace, self.patience = math.inf, PERIOD  # see `Stock`
        self._buyers, self._plan = np.empty((0, features)), np.zeros(policy.SCOUTS + 1)
        self._tail = math.inf
        self._outlook: Belief | None = None  # the belief with a preview of the backlog, if any
        self._use(menu, prior)

    @property
    def tripped(self) -> bool:
        """Whether the guard has handed over to the anytime bandit."""
        return self._fallback is not None

    @property
    def probabilities(self) -> Floats:
        """The distribution of the next choice, given the curves drawn for it."""
        if self.features:
            raise ValueError("with features, the probabilities differ from buyer to buyer")
        learner = self if self.rounds < self._due else self.reviewed()
        if learner._fallback is not None:
            return learner._fallback.probabilities
        shares = np.bincount(learner._picks, minlength=self.ranges.size) / learner._picks.size
        return (1 - learner._gamma) * shares + learner._gamma * learner._guard.exploration

    def draw(self, row: Floats = _NO_ROW, allowed: Indices | None = None) -> tuple[int, float]:
        """Return an action for a buyer with these features, and its probability."""
        if self.rounds >= self._due:
            self._review()
        turn = self.rounds - self._due
        if self._fallback is not None and allowed is None:
            arm, probability = self._fallback.draw()
        elif self.features or allowed is not None:
            arms, probabilities = self._choose(row[None], allowed)
            arm, probability = arms.item(), probabilities.item()
        else:
            arm, probability = self._arms.item(turn), self._probabilities.item(turn)
        backlog = self._backlog
        backlog.offers.append(self.menu.prices.item(arm))
        backlog.offers.append(probability if allowed is None else 0.0)
        if self.features:
            backlog.offers.frombytes(row.tobytes())
        backlog.outcomes.append(0)
        self.rounds += 1
        return arm, probability

    def learn(self, round_: int, arm: int, probability: float, reward: float) -> None:
        self.hear(round_, arm, self.menu.prices.item(arm), probability, reward > 0)

    def hear(
        self,
        round_: int,
        arm: int,
        price: float,
        probability: float,
        sold: bool,
        row: tuple[float, ...] = (),
        corrects: bool = False,
    ) -> None:
        """Book the outcome of an earlier round, or a sale that `corrects` its refusal."""
        if not self._backlog.answer(round_, sold, corrects):
            self._backlog.answer_late(round_, [price, 0.0, *row], sold, corrects)
        if self._fallback is not None and round_ >= self._tripped_at and sold:
            clock = min(round_ - self._tripped_at, self._fallback.rounds)
            self._fallback.learn(clock, arm, probability, self.ranges.item(arm))

    def sell(
        self, reach: Indices, rows: Floats | None = None, allowed: Indices | None = None
    ) -> Indices:
        """Like `Learner.sell`, for buyers with these features, and among these actions."""
        arms, done = np.empty_like(reach), 0
        rows = np.empty((reach.size, 0)) if rows is None else rows
        while done < reach.size:
            part = slice(done, done + self.until_review())
            arms[part] = self._sell(reach[part], rows[part], allowed)
            done = part.stop
        return arms

    def until_review(self) -> int:
        """Hold a review if one is due, and return the number of offers before the next."""
        if self.rounds >= self._due:
            self._review()
        return self._due - self.rounds

    def record(self, counts: Floats) -> None:
        """Learn from periods, oldest first, in which others chose the price."""
        self._settle()
        for period in counts[counts[:, VISITORS] > 0, None]:
            visitors, sales = period[0, VISITORS : SALES + 1].tolist()
            self.belief.wait(min(visitors, LONGEST))
            self.belief.learn(period, visitors, sales)
        self.interrupt()

    def warm_start(self, counts: Floats) -> None:
        """Learn from counts of unknown age. The market may have drifted since."""
        self.belief.learn_log(counts)
        self.belief.wait(min(counts[:, VISITORS].sum(), LONGEST))
        self.interrupt()

    def change_menu(self, menu: Menu, prior: ArrayLike | None) -> None:
        """Offer other prices from now on. The model stays, and the guard starts afresh."""
        self._settle()
        old = self._staircase
        self._backlog.unguard()
        self._use(menu, prior)
        self._staircase.inherit(old)

    def interrupt(self) -> None:
        """Hold a review before the next offer."""
        self._due = self.rounds

    def reviewed(self) -> "GuardedDemand":
        """Return a copy that has learned all it can. Looking at it changes no later offer."""
        twin = copy.deepcopy(self)
        twin._review()
        return twin

    def draws(self, row: Floats) -> Callable[[Floats], Floats]:
        """Like `Belief.draws`, with the staircase's share of the draws, as of the last review."""
        smooth, rungs = (self._outlook or self.belief).draws(row), self._staircase.rungs
        paths = self._staircase.paths(round(self._staircase.weight * DRAWS))
        places = np.linspace(0, DRAWS - 1, len(paths)).round().astype(int)

        def demand(prices: Floats) -> Floats:
            table = smooth(prices)
            for place, path in zip(places, paths, strict=True):
                table[place] = np.interp(prices, rungs, path)
            return table

        return demand

    @property
    def worth(self) -> float:
        """What a unit kept in stock is worth over its cost, if buyers have features."""
        return self._plan.item(policy.COST) - self.menu.cost

    def regret_bound(self, totals: Floats, squares: Floats) -> Floats:
        """Return the bound on the expected regret, for values that are fixed in advance."""
        fallback = AnytimeBandit(self.ranges, prior=self._guard.exploration)
        fallback.rounds = self.rounds
        return self._guard.bound(self.rounds) + fallback.regret_bound(totals, squares)

    def _use(self, menu: Menu, prior: ArrayLike | None) -> None:
        self.menu, self.ranges = menu, menu.margins
        self._guard = Guard(menu, distribution(prior, "prior", menu.prices.size))
        self._staircase = Staircase(menu)
        self._fallback: AnytimeBandit | None = None
        self._due = self._tripped_at = self.rounds

    def _sell(self, reach: Indices, rows: Floats, allowed: Indices | None) -> Indices:
        """Play buyers who all come before the next review."""
        offers = np.zeros((reach.size, self._backlog.width))
        offers[:, 2:] = rows
        if allowed is not None:
            arms = self._choose(rows, allowed)[0]
        elif self._fallback is not None:
            arms = self._fallback.sell(reach)
        elif self.features:
            arms, offers[:, 1] = self._choose(rows, None)
        else:
            turns = self._turns(reach.size)
            arms, offers[:, 1] = self._arms[turns], self._probabilities[turns]
        offers[:, 0] = self.menu.prices[arms]
        self._backlog.extend(offers, arms < reach)
        self.rounds += reach.size
        return arms

    def _turns(self, size: int) -> slice:
        start = self._uniforms.size - (self._due - self.rounds)
        return slice(start, start + size)

    def _choose(self, rows: Floats, allowed: Indices | None) -> tuple[Indices, Floats]:
        """Draw a curve for each of the next buyers, and an offer from it."""
        prices, exploration = self.menu.prices, self._guard.exploration
        if allowed is not None:
            prices, exploration = prices[allowed], exploration[allowed] / exploration[allowed].sum()
        noise = self._rng.standard_normal((len(rows), policy.NOISE))
        picks = self._pick(rows, noise, prices, self._plan)[0]
        uniforms = self._uniforms[self._turns(len(rows))]
        arms, probabilities = policy.deal(picks, True, exploration, self._gamma, uniforms)
        return arms if allowed is None else allowed[arms], probabilities

    def _pick(
        self, rows: Floats, noise: Floats, prices: Floats, plan: Floats
    ) -> tuple[Indices, float, float]:
        state = (self._outlook or self.belief).state
        return policy.pick(*state, rows, noise, prices, plan, self._staircase.picks)

    def _settle(self) -> None:
        """Learn from the offers that are ready."""
        if late := self._backlog.take_late():
            self._learn(late)
        for batch in self._backlog.take():
            self.belief.wait(float(batch.outcomes.size))
            self._learn(batch)
            if self.features and self.pace < math.inf:
                self._buyers = np.vstack([self._buyers, batch.offers[:, 2:]])[-BUYERS:]
            guarded = self._fallback is None and self.pace == math.inf
            if guarded and self._guard.trips(batch, self.rounds):
                prior, self._tripped_at = self._guard.exploration, self.rounds
                self._fallback = AnytimeBandit(self.ranges, prior=prior, seed=self._rng)

    def _learn(self, batch: Batch) -> None:
        if len(batch.counts):
            if max(batch.counts[:, PRICE].tolist()) > self._tail:
                tail = batch.counts[batch.counts[:, PRICE] > self._tail]
                self._staircase.judge_tail(tail, self.belief.expect(tail))
            evidence = self.belief.learn(batch.counts, batch.visitors, batch.sales)
            self._staircase.learn(batch.counts, batch.visitors, evidence)

    def _preview(self) -> Belief | None:
        """Learn from the backlog for the time being, if it holds most of what is known.

        An unknown share of its sales is in, so it tells only which prices sell better than others.
        """
        outlook = None
        if len(self._backlog.outcomes) > self.belief.visitors:
            for _, _, counts, visitors, sales in self._backlog.preview():
                outlook = outlook or copy.deepcopy(self.belief)
                heard = min(sales / float(outlook.expect(counts) @ counts[:, VISITORS]), 1.0)
                outlook.learn(counts, visitors, sales, heard)
        return outlook

    def _review(self) -> None:
        """Learn what there is to learn, and draw the offers up to the next review."""
        self._settle()
        self._outlook, stairs = self._preview(), self._staircase
        belief, stocked = self._outlook or self.belief, self.pace < math.inf
        stairs.review(self._rng)
        # Reviews are rare once little is left to learn, and useless while answers are far behind.
        longest = min(math.sqrt(self.rounds + belief.visitors) / 2, self.patience)
        wait = max(min(NEWS / (belief.news + 1e-9), longest), len(self._backlog.outcomes) / 50, 1)
        length = int(min(wait, PERIOD, self.patience))
        self._due, self._gamma = self.rounds + length, 0.0 if stocked else Guard.gamma(self.rounds)
        plan = self._plan
        plan[:] = (
            belief.pivot,
            self.menu.cost,
            math.inf if self.features else self.pace,
            -math.log(BOLDNESS * (belief.sales + BOLDNESS)) / 2,
            0.0 if stocked else stairs.weight,
            0.0 if stocked or self.features else stairs.tail_weight,
        )
        self._uniforms = self._rng.random(length)
        if not self.features:
            noise = self._rng.standard_normal((min(length, PICKS), policy.NOISE))
            rows = np.empty((len(noise), 0))
            self._picks, _, self._tail = self._pick(rows, noise, self.menu.prices, plan)
            dealt = self._picks, False, self._guard.exploration, self._gamma, self._uniforms
            self._arms, self._probabilities = policy.deal(*dealt)
        elif stocked and len(self._buyers):
            self._value_stock()

    def _value_stock(self) -> None:
        """Raise the plan's cost until buyers like the latest would buy at the stock's pace."""
        plan, prices = self._plan, self.menu.prices
        noise = self._rng.standard_normal((len(self._buyers), policy.NOISE))
        if self._pick(self._buyers, noise, prices, plan)[1] <= self.pace:
            return
        low, high = math.log(self.ranges[0] / 100), math.log(self.ranges[-1])
        while high - low > 0.01:
            middle = (low + high) / 2
            plan[policy.COST] = self.menu.cost + math.exp(middle)
            fast = self._pick(self._buyers, noise, prices, plan)[1] > self.pace
            low, high = (middle, high) if fast else (low, middle)

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        """Start from the counts of `GuardedUCB`, the heuristic that version 1 had."""
        attributes = super()._upgrade(state)
        menu = attributes.get("menu", attributes["ranges"])
        learner = cls(menu, prior=attributes["_guard"][0, : attributes["ranges"].size])
        tally, weight = attributes["_tally"], attributes["_memory"]["weight"]
        counts = np.empty((tally.size, SALES + 1))
        counts[:, PRICE] = learner.menu.prices
        counts[:, VISITORS], counts[:, SALES] = tally["offers"] / weight, tally["sales"] / weight
        counts[:, SALES] = np.minimum(counts[:, SALES], counts[:, VISITORS])
        evidence = learner.belief.learn_log(counts)
        learner._staircase.learn(counts, counts[:, VISITORS].sum(), evidence)
        learner._backlog.first = learner._due = attributes["rounds"]
        return vars(learner) | {name: attributes[name] for name in ("rounds", "_rng", "_ledger")}
