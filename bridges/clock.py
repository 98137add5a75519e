"""The default clock, in which a multi-scale learner sets each item's price."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY
from numbers import Real
from typing import Any

import numpy as np

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.arrays import MAX_AMOUNT, Prices
from bridges.signals import (
    all_rounds,
    ascending_signals,
    clock_signals,
    haste,
    item_rates,
    nobody_reacted,
)
from multiscale import Hedge
from multiscale.checks import MAX_RATE, Floats, number
from multiscale.levels import LEARNERS, RATIO, LevelLearners

LOWEST, HIGHEST = 1 / MAX_AMOUNT, MAX_AMOUNT / 100
_RESERVE = LOWEST**2  # the level that stands for no markup, since a range cannot be 0
_RESERVE_PRIOR = 0.02  # so that an item nobody wants is back at its reserve within ten rounds
_DEPTH = 1e-15  # the least level, as a share of `low`
RATE = 0.95
_CLIMB, _ASCENT = 0.25, 0.75  # the share of the rounds in which prices can cross the range
# Under an eligibility rule, too low a price can be mended later and too high a one cannot.
_SAFE_PACE = math.log(2)
_LEAST_RISE = 1e-3  # of the reserve; at that pace, a short clock has no rounds for less
_SETTLING = 50  # rounds until the scatter is full; any sooner, it blurs the search for the scale
_STEEPEST = 2.0  # tilt; a steeper prior would sit on a single level


@part
class MultiScaleClock:
    """A clock that needs no start prices: one learner for each item sets its price.

    The first round is at the reserve prices. Each learner then weighs markups on a geometric grid
    by the item's excess demand. While its weights are spread out it bisects, and as they gather
    its steps shrink.

    Parameters
    ----------
    low, high
        Where to look for the markups of unit prices on the reserves. Prices start at `low`, and go
        beyond the range if the bidders do. The clock warns if its rounds run out first.
    ascending
        Never lower a price, and stop once nothing is over-demanded. Such a clock cannot take back
        a step, so it gains much from a narrow range. An eligibility rule turns this on, and
        then a markup at most doubles in a round, even if the range cannot be crossed so.
    learner
        A name or class from `LEARNERS`, or your own: a class with a static `step_many`, as `Prod`
        has, or anything that makes a learner with `probabilities` and `update` from the ranges.
    rate
        The learning rate for an item of few units: by default 0.95, or 0.5 for MsMwC.
    tilt
        The prior falls as this power of a level's ratio to `low`. By default, prices can then
        cross the range in a quarter of the rounds, or in three quarters if they only ascend.
    under_demand
        How much under-demand counts against over-demand, in the first and in the last round.
    scatter
        An item of one unit is posted at its learner's markup times a lognormal factor, so that
        bidders name more bundles. The factor's sigma grows to this over the first 50 rounds.

    Examples
    --------
    >>> from auctions import CCA, sats, simulate
    >>> result = simulate(CCA(MultiScaleClock()), sats.load("gsvm", seed=1), seed=0)
    >>> result.efficiency > 0.99
    True
    """

    low: float = 1e-3
    high: float = 1e12
    ascending: bool = False
    _: KW_ONLY
    learner: str | Callable[..., Any] = "prod"
    rate: float | None = None
    tilt: float | None = None
    under_demand: tuple[float, float] = 0.9, 0.38
    scatter: float = 0.4

    def __post_init__(self) -> None:
        numbers = isinstance(self.low, Real) and isinstance(self.high, Real)
        if not (numbers and LOWEST <= self.low < self.high <= HIGHEST):
            raise ValueError(
                f"the price range must have {LOWEST:g} <= low < high <= {HIGHEST:g}, "
                f"got low={self.low!r} and high={self.high!r}"
            )
        names = [name for name, kind in LEARNERS.items() if self.learner in (name, kind)]
        if not (names or callable(self.learner)):
            known = ", ".join(LEARNERS)
            raise ValueError(f"learner must be a class or one of {known}; got {self.learner!r:.60}")
        object.__setattr__(self, "learner", names[0] if names else self.learner)  # for the record
        if np.shape(self.under_demand) != (2,):
            raise ValueError(f"under_demand must be two numbers, got {self.under_demand!r:.60}")
        for weight in self.under_demand:
            number(weight, "under_demand", 1e-3, 1)
        number(self.scatter, "scatter", 0, 1)
        if self.rate is not None:
            number(self.rate, "rate", 1e-3, 0.99 if self.learner == "prod" else MAX_RATE)
        if self.tilt is not None:
            number(self.tilt, "tilt", 0, _STEEPEST)

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        market, past = clock.market, len(clock.prices)
        if not past:
            return market.reserves
        since = state.setdefault("since", past)
        if isinstance(state.get("learners"), LevelLearners):
            self._learn(state["learners"], clock, past - 1)
        else:  # they are new, or the auction was resumed
            *_, state["learners"] = self.replay(clock, since)
        markups = _markups(state["learners"])
        self._warn_if_lost(clock)
        if self._ascends(clock):
            rising = (clock.excess_demand[-1] > 0) | nobody_reacted(clock, -1)
            prices = np.maximum(market.reserves + markups * rising, clock.prices[-1])
            return prices if clock.excess_demand[-1].max() > 0 else None
        sigma = self.scatter * min(past / _SETTLING, 1) ** 2
        factors = clock.rng.lognormal(0, sigma, market.n_items) ** (market.capacities == 1)
        return np.minimum(market.reserves + markups * factors, MAX_AMOUNT)

    def replay(self, clock: Clock, since: int = 1) -> Iterator[LevelLearners]:
        """Yield the learners, changed in place, before each round from `since` on and at the end.

        The rounds before `since` had other prices than the learners': the reserves, or those of
        another rule or an older release. The learners start from the last of them.
        """
        yield (learners := self._new_learners(clock, since))
        for round_ in range(since, len(clock.prices)):
            self._learn(learners, clock, round_)
            yield learners

    def _ascends(self, clock: Clock) -> bool:
        return self.ascending or clock.ascending

    def _new_learners(self, clock: Clock, since: int) -> LevelLearners:
        learner = LEARNERS[self.learner] if isinstance(self.learner, str) else self.learner
        top = self.high if learner is Hedge else HIGHEST  # only Hedge pays for levels out of use
        steps = np.arange(int(math.log(_DEPTH, RATIO)), math.log(top / self.low, RATIO))
        levels, (rates, tilt) = self.low * RATIO**steps, self._rates_and_tilt(clock)

        markups = clock.prices[:since] - clock.market.reserves
        lowest = np.maximum(self.low, _LEAST_RISE * clock.market.reserves * clock.ascending)
        starts = np.where(markups[-1] > 0, markups[-1], lowest)
        found = ((markups > 0) & (clock.excess_demand[:since] <= 0)).any(axis=0)
        tilts = np.where(found & (not self._ascends(clock)), _STEEPEST, tilt)
        log_prior = -tilts[:, None] * np.abs(np.log(levels / starts[:, None]))
        log_prior = np.c_[np.log(_RESERVE_PRIOR * np.exp(log_prior).sum(axis=1)), log_prior]
        return LevelLearners(learner, np.r_[_RESERVE, levels], log_prior, rates, all_rounds(clock))

    def _rates_and_tilt(self, clock: Clock) -> tuple[Floats, float]:
        """Levels far above a price gain ln(1 + rate) a round; it climbs by that over the tilt."""
        rate = self.rate or (0.5 if self.learner == "msmwc" else RATE)  # x - x^2 peaks at 0.5
        rounds, span = all_rounds(clock), math.log(self.high / self.low)
        if self._ascends(clock):
            pace = min(span / (_ASCENT * rounds), _SAFE_PACE if clock.ascending else math.inf)
            rate = min(rate, math.expm1(pace))
            rates = np.full(clock.market.n_items, rate)
        else:
            pace = span / (_CLIMB * rounds) * haste(rounds) ** (1 / 3)  # a short clock hurries
            rates = item_rates(rate, clock.market.capacities, rounds)
        return rates, min(math.log1p(rate) / pace, _STEEPEST) if self.tilt is None else self.tilt

    def _learn(self, learners: LevelLearners, clock: Clock, round_: int) -> None:
        if self._ascends(clock):
            heard = ascending_signals(clock, round_)
        else:
            heard = clock_signals(clock, round_, self.under_demand)
        # A price at its reserve can only be too low.
        learners.update(heard * ((_markups(learners) > 0) | (clock.excess_demand[round_] > 0)))

    def _warn_if_lost(self, clock: Clock) -> None:
        excess, ascends = clock.excess_demand, self._ascends(clock)
        if ascends and excess[0].max() > 0 and not clock.demands[-1].any():
            cause = "the last rise drove all demand away, and prices may not fall"
        elif clock.round < clock.rounds - 1 or excess[0].max() <= 0:
            return
        elif ((excess[-1:] if ascends else excess) > 0).all(axis=0).any():
            cause = "the rounds ran out before prices reached the values"
        elif not (clock.demands.any(axis=1) & (clock.prices > clock.market.reserves)).any():
            cause = "the rounds ran out before prices came down to the values"
        else:
            return
        remedy = f"give the clock more rounds, or a better range than {self.low:g} to {self.high:g}"
        warnings.warn(f"the allocation may be poor: {cause}; {remedy}", RuntimeWarning, 2)


def _markups(learners: LevelLearners) -> Floats:
    return np.where(learners.prices < learners.levels[1], 0.0, learners.prices)
