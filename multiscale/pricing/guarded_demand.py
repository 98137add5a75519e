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
from multiscale.pricing.backlog import PERIOD, SILENT, Backlog, Batch
from multiscale.pricing.guard import Guard
from multiscale.pricing.menu import Menu
from multiscale.pricing.model import policy
from multiscale.pricing.model.belief import DRAWS, Belief
from multiscale.pricing.model.filters import PRICE, SALES, VISITORS
from multiscale.pricing.model.staircase import Staircase

NEWS = 0.2  # the offers between two reviews add this share to what is known, at most
BOLDNESS = 4  # after s sales, a price must promise odds of about 1 / sqrt(BOLDNESS s)
RIPENING = 0.6  # and after t rounds are at most t^RIPENING / 4, which bounds the loss in a jump
TURNS = 50  # the most reviews while an answer is awaited
GUESSES = 12  # curves drawn at a review, among which the buyers are shared out
WIDEST = 1e12  # the ratio of prices that the prior covers on a menu without a top
LONGEST = 1000  # the most visitors' time that a recorded period counts as, however busy
BUYERS = 128  # the latest ones stand for those to come, when a unit in stock is valued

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
        self.belief = Belief((low + high) / 2, max(high - low, 1.0) / 2, features, menu.cost)
        self.features, self._backlog = features, Backlog(features)
        self.pace, self.patience = math.inf, PERIOD  # see `Stock`
        self._buyers, self._plan = np.empty((0, features)), np.zeros(policy.GAMMA + 1)
        self._tail = math.inf  # the price above which offers judge the staircase's tail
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
        return learner._probabilities.copy()

    def draw(self, row: Floats = _NO_ROW, allowed: Indices | None = None) -> tuple[int, float]:
        """Return an action for a buyer with these features, and its probability."""
        if self.rounds >= self._due:
            self._review()
        turn, offers = self.rounds - self._due, self._backlog.offers  # the turn is from the end
        if allowed is not None:
            arm, probability = self._offer_among(allowed, row, self._uniforms.item(turn))
        elif self._fallback is not None:
            arm, probability = self._fallback.draw()
        elif self.features:
            arm, probability = policy.offer(*self._inputs(), row, self._uniforms.item(turn))
        else:
            arm = self._arms.item(turn)
            probability = self._probabilities.item(arm)
        offers.append(self.menu.prices.item(arm))
        offers.append(probability if allowed is None else 0.0)
        if self.features:
            offers.frombytes(row.tobytes())
        self._backlog.outcomes.append(SILENT)
        self.rounds += 1
        return arm, probability

    def learn(self, round_: int, arm: int, probability: float, reward: float) -> None:
        self.hear(round_, (round_, arm, self.menu.prices.item(arm), probability), reward > 0)

    def hear(self, round_: int, ticket: tuple, sold: bool, corrects: bool = False) -> None:
        """Book the outcome for a ticket of the `Book`, or a sale that `corrects` its refusal."""
        if not self._backlog.answer(round_, sold, corrects):
            self._backlog.answer_late(round_, [ticket[2], 0.0, *ticket[4:]], sold, corrects)
        if self._fallback is not None and round_ >= self._tripped_at and sold:
            _, arm, _, probability = ticket[:4]
            self._fallback.learn(round_ - self._tripped_at, arm, probability, self.ranges.item(arm))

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
            self.belief.wait(float(min(period.item(0, VISITORS), LONGEST)))
            self.belief.learn_log(period)
        self.interrupt()

    def warm_start(self, counts: Floats) -> None:
        """Learn from counts of unknown age. The market may have drifted since."""
        self.belief.learn_log(counts)
        self.belief.wait(float(min(counts[:, VISITORS].sum(), LONGEST)))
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
                # Beyond the menu the staircase is only a bound.
                least = np.interp(prices, rungs, path, right=0)
                table[place] = table[place].clip(least, np.interp(prices, rungs, path, left=1))
            return table

        return demand

    def boldest(self, stride: float) -> float:
        """Return the price a `stride` above the highest paid, or under a log without a sale."""
        highest = max(self.belief.highest, self._staircase.highest)
        return highest * stride if highest else self.belief.cheapest / stride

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
        start = self._uniforms.size - (self._due - self.rounds)
        turns, probabilities = slice(start, start + reach.size), np.zeros(reach.size)
        if allowed is not None:
            buyers = zip(rows, self._uniforms[turns], strict=True)
            arms = np.array([self._offer_among(allowed, *buyer)[0] for buyer in buyers])
        elif self._fallback is not None:
            arms = self._fallback.sell(reach)
        elif self.features:
            arms = np.empty_like(reach)
            policy.offer_each(*self._inputs(), rows, self._uniforms[turns], arms, probabilities)
        else:
            arms = self._arms[turns]
            probabilities = self._probabilities[arms]
        self._backlog.extend(self.menu.prices[arms], probabilities, rows, arms < reach)
        self.rounds += reach.size
        return arms

    def _inputs(self) -> tuple[Floats, Indices, Floats, Floats, Floats, Floats, Floats]:
        """Return what the policy makes its offers from."""
        belief = self._outlook or self.belief  # whose terms the guesses have
        model = self._guesses, belief.roles, belief.terms
        return *model, self.menu.prices, self._plan, self._staircase.picks, self._guard.exploration

    def _offer_among(self, allowed: Indices, row: Floats, uniform: float) -> tuple[int, float]:
        guesses, roles, terms, prices, plan, steps, exploration = self._inputs()
        exploration = exploration[allowed] / exploration[allowed].sum()
        narrowed = guesses, roles, terms, prices[allowed], plan, steps, exploration
        arm, probability = policy.offer(*narrowed, row, uniform)
        return allowed.item(arm), probability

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
        """Return a belief that has also seen the backlog's sales so far.

        An unknown share of them is in, so they tell only which prices sell better than others.
        """
        if (batch := self._backlog.preview()) is None:
            return None
        outlook = copy.deepcopy(self.belief)
        expected = float(outlook.expect(batch.counts) @ batch.counts[:, VISITORS])
        outlook.learn_log(batch.counts, heard=min(batch.sales / expected, 1.0))
        return outlook

    def _review(self) -> None:
        """Learn what there is to learn, and draw the offers up to the next review."""
        self._settle()
        blind = len(self._backlog.outcomes) > self.belief.visitors  # most answers are still out
        self._outlook, stairs = self._preview() if blind else None, self._staircase
        belief, stocked = self._outlook or self.belief, self.pace < math.inf
        stairs.review(self._rng)
        # Reviews are rare once little is left to learn, and useless while answers are far behind.
        wait = min(NEWS / (belief.news + 1e-9), self.rounds**RIPENING / 4)
        wait = max(wait, len(self._backlog.outcomes) / TURNS, 1)
        length = int(min(wait, PERIOD, self.patience))
        self._due = self.rounds + length
        self._plan[:] = (
            belief.pivot,
            self.menu.cost,
            math.inf if self.features else self.pace,
            -math.log(BOLDNESS * (belief.sales + BOLDNESS)) / 2,
            0.0 if stocked else stairs.weight,
            0.0 if stocked or self.features else stairs.tail_weight,
            0.0 if stocked else Guard.gamma(self.rounds),
        )
        noise = self._rng.standard_normal((min(length, GUESSES), belief.roles.size + 3))
        if blind:  # a wrong guess would not be put right for long, so spread the offers fully
            noise[:, :-3] /= policy.SPREAD
        self._guesses = policy.guess(belief.means, belief.covs, belief.shares(), noise)
        self._uniforms = self._rng.random(length)
        if not self.features:
            dealt = policy.deal(*self._inputs(), self._uniforms)
            self._arms, self._probabilities, self._tail = dealt
        elif stocked and len(self._buyers):
            self._value_stock()

    def _value_stock(self) -> None:
        """Raise the plan's cost until buyers like the latest would buy at the stock's pace."""
        low, high = math.log(self.ranges[0] / 100), math.log(self.ranges[-1])
        if policy.survey(*self._inputs()[:5], self._buyers) <= self.pace:
            return
        while high - low > 0.01:
            middle = (low + high) / 2
            self._plan[policy.COST] = self.menu.cost + math.exp(middle)
            fast = policy.survey(*self._inputs()[:5], self._buyers) > self.pace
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
