"""How a simulated bidder answers, apart from what she values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auctions.values.instance import Bidder
from auctions.values.second_best import second_best
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values
from auctions.vocabulary.parts import check_positive
from auctions.vocabulary.reports import Reports


class Seat:
    """What one bidder knows in one auction: her values, the public facts and her own answers.

    Attributes
    ----------
    bidder
        Her true values.
    market, name, index
        The market, and who she is in it.
    memory
        A dict in which her conduct may keep anything until the auction ends.
    """

    def __init__(self, bidder: Bidder, index: int, reports: Reports, seed: int) -> None:
        self.bidder, self.index, self.market = bidder, index, reports.market
        self.name = self.market.bidders[index]
        self.memory: dict[Any, Any] = {}
        self._reports, self._seed = reports, seed

    @cached_property
    def rng(self) -> np.random.Generator:
        """Her own random numbers, which no other bidder's conduct disturbs."""
        key = (*b"conduct", self.index)  # apart from the mechanism's, which have the same seed
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=key))

    @property
    def prices(self) -> NDArray[np.float64]:
        """The prices of the past demand rounds, of shape (rounds, items)."""
        return self._reports.prices

    @property
    def excess_demand(self) -> NDArray[np.int64]:
        """Total demand less capacity in those rounds."""
        return self._reports.excess_demand

    @property
    def demands(self) -> Bundles:
        """What she demanded in those rounds."""
        return self._reports.demand_reports(self.index)[1]

    @property
    def bids(self) -> tuple[Bundles, Values]:
        """Each bundle that she has named so far, and her standing bid for it."""
        return self._reports.inferred_values(self.index)


class Conduct:
    """A way to answer queries. Each method is truthful until a subclass overrides it.

    One object may serve many bidders and auctions, so its state belongs in `Seat.memory`.

    Examples
    --------
    >>> class Quitting(Conduct):
    ...     def demand(self, seat, prices):
    ...         return seat.bidder.demand(prices) * (len(seat.prices) < 10)
    """

    def perceive(self, seat: Seat, prices: Prices) -> Prices:
        """Return the prices by which she chooses bundles, when these are posted."""
        return prices

    def demand(self, seat: Seat, prices: Prices) -> Bundle:
        """Return the bundle that she demands at the prices that she perceives."""
        return seat.bidder.demand(prices)

    def report(self, seat: Seat, bundles: Bundles) -> Values:
        """Return the value that she states for each row."""
        return seat.bidder.values(bundles)


@dataclass(frozen=True)
class Truthful(Conduct):
    """She demands her best bundle, and states her true values."""


@dataclass(frozen=True)
class Noisy(Conduct):
    """She misjudges each price in each round, and each value that she states, by a random factor.

    Parameters
    ----------
    noise
        The standard deviation of the factor's logarithm, which is normal with mean 0.
    value_noise
        The same for stated values, if it differs from that for prices.
    """

    noise: float = 0.1
    value_noise: float | None = None

    def __post_init__(self) -> None:
        check_positive(self, "noise", or_zero=True)
        if self.value_noise is not None:
            check_positive(self, "value_noise", or_zero=True)

    def perceive(self, seat: Seat, prices: Prices) -> Prices:
        return prices * seat.rng.lognormal(0, self.noise, prices.size)

    def report(self, seat: Seat, bundles: Bundles) -> Values:
        noise = self.noise if self.value_noise is None else self.value_noise
        return seat.bidder.values(bundles) * seat.rng.lognormal(0, noise, len(bundles))


@dataclass(frozen=True)
class Shading(Conduct):
    """She answers every query as if her values were `factor` times the true ones."""

    factor: float = 0.8

    def __post_init__(self) -> None:
        _check_share(self, "factor")

    def perceive(self, seat: Seat, prices: Prices) -> Prices:
        return prices / self.factor

    def report(self, seat: Seat, bundles: Bundles) -> Values:
        return self.factor * seat.bidder.values(bundles)


@dataclass(frozen=True)
class Inflating(Conduct):
    """She demands as if her values were `factor` times higher, to drive her rivals out.

    Asked for values, she states the true ones, or with `values_too` the inflated ones.
    """

    factor: float = 1.5
    values_too: bool = False

    def __post_init__(self) -> None:
        check_positive(self, "factor")
        if self.factor < 1:
            raise ValueError(f"factor must be at least 1, got {self.factor}; Shading lowers values")

    def perceive(self, seat: Seat, prices: Prices) -> Prices:
        return prices / self.factor

    def report(self, seat: Seat, bundles: Bundles) -> Values:
        return seat.bidder.values(bundles) * (self.factor if self.values_too else 1)


@dataclass(frozen=True)
class DemandReducing(Conduct):
    """She demands at most `share` of the units that she wants, rounded up, to keep prices low.

    If she finds no such bundle at a profit, she demands what she wants. She states true values.
    """

    share: float = 0.5

    def __post_init__(self) -> None:
        _check_share(self, "share")

    def demand(self, seat: Seat, prices: Prices) -> Bundle:
        wanted = np.asarray(seat.bidder.demand(prices))
        most = ceil(round(self.share * wanted.sum(), 6))  # 0.28 * 25 is a little over 7 in floats
        fewer = second_best(seat.bidder, prices, wanted, lambda bundle: bundle.sum() <= most)
        return fewer if fewer is not None and seat.bidder.value(fewer) > prices @ fewer else wanted


def _check_share(conduct: Conduct, name: str) -> None:
    check_positive(conduct, name)
    if (share := getattr(conduct, name)) > 1:
        raise ValueError(f"{name} must be at most 1, got {share}")


CONDUCTS: dict[str, Callable[..., Conduct]] = {
    "truthful": Truthful,
    "noisy": Noisy,
    "shading": Shading,
    "inflating": Inflating,
    "demand-reducing": DemandReducing,
}
