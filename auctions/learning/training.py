"""Learners: from the bidders' reports to one network each."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Protocol

import numpy as np

from _bidlab.threads import thread_map
from auctions.learning.balance import balance, item_worth
from auctions.learning.descent import Adam, Examples, Schedule, descend, new_adam
from auctions.learning.initialisation import initial_network
from auctions.learning.interpolation import interpolate, nearly_fits
from auctions.networks.draws import new_seed
from auctions.networks.network import Network
from auctions.networks.wiring import lay_out
from auctions.optimisers.ascent import MAX_PRICE
from auctions.vocabulary.parts import check_counts, check_positive, part
from auctions.vocabulary.reports import Reports

_HEADROOM = 1.5  # over her largest bid, since values lie above bids and outputs start near 1
_FEW_REPORTS = 10  # up to so many, a new one can change everything, and gets a full training
_FORESEEN = (
    0.25  # the share of the passes that keeps the demands fitted; interpolation does the rest
)


class Training(Protocol):
    """Fits the bidders' networks."""

    def fit(
        self,
        reports: Reports,
        previous: Sequence[Network] | None,
        rng: np.random.Generator,
        threads: int = 1,
    ) -> Sequence[Network]:
        """Return a network for each bidder, leaving the `previous` ones of this phase unchanged."""


@part
class Recipe:
    """The shape of a network, and how to train it with Adam on a cosine schedule.

    Parameters
    ----------
    depth, neurons
        Hidden layers, and the neurons in each that see all items: by default 48, or 16 beside
        the neurons of item groups.
    skip
        Whether a linear skip connection leads from the counts to the output.
    epochs, rate, l2
        Passes over the reports, the first learning rate, and the weight decay.
    warm_epochs
        Passes when going on from the last network: more while the reports are few, and fewer if it
        has foreseen them. With 0, every training starts afresh, as in the papers.
    demand_batch, value_batch
        Reports of each kind in one step.
    refresh
        The network's own demands are searched for anew in every so many epochs.
    loss
        The error on value reports.
    clip
        Whether the gradient's norm is limited to 1.
    balanced
        Whether weights and learning rates are sized by the network's width and the items' prices.
    """

    depth: int = 1
    neurons: int | None = None
    skip: bool = True
    epochs: int = 150
    rate: float = 3e-3
    l2: float = 0.0
    warm_epochs: int = 24
    demand_batch: int = 4
    value_batch: int = 4
    refresh: int = 6
    loss: Literal["absolute", "squared"] = "squared"
    clip: bool = False
    balanced: bool = True

    def __post_init__(self) -> None:
        check_counts(self, "depth", least=1, most=32)
        if self.neurons is not None:
            check_counts(self, "neurons", least=1, most=2048)
        check_counts(self, "epochs", "demand_batch", "value_batch", "refresh", least=1)
        check_counts(self, "warm_epochs")
        check_positive(self, "rate")
        check_positive(self, "l2", or_zero=True)
        if self.loss not in ("absolute", "squared"):
            raise ValueError(f"loss must be 'absolute' or 'squared', got {self.loss!r}")

    def schedule(self, epochs: int) -> Schedule:
        """Return the settings in the kernel's form, for so many passes."""
        return Schedule(
            int(epochs),
            float(self.rate),
            float(self.l2),
            int(self.demand_batch),
            int(self.value_batch),
            int(self.refresh),
            self.loss == "squared",
            bool(self.clip),
            bool(self.skip),
        )


@part
class MixedTraining:
    """Train each bidder's network on her demand and value reports together.

    Parameters
    ----------
    recipe
        One for all bidders, or one each.
    groups
        Whether each of the market's item groups gets 16 neurons that see it alone.
    segments
        Each item's count is cut into up to this many inputs, so that its first and its last unit
        can matter differently. With 1, this is the published network.
    scales
        What a bidder's amounts are divided by: "bids" for 1.5 times her largest bid, "clock" for
        her largest clock bid, or a number for each bidder.

    Examples
    --------
    >>> from auctions import Market
    >>> reports = Reports(Market([3], bidders=1))
    >>> for price, units in [(1.0, 3), (2.0, 2), (4.0, 1), (8.0, 0)]:
    ...     reports.add_demands(np.array([price]), np.array([[units]]))
    >>> [network] = MixedTraining().fit(reports, None, np.random.default_rng(0))
    >>> bool(4 <= network.values([[1]])[0] <= 8)
    True
    """

    recipe: Recipe | Sequence[Recipe] = Recipe()
    groups: bool = True
    segments: int = 16
    scales: Literal["bids", "clock"] | Sequence[float] = "bids"

    def __post_init__(self) -> None:
        check_counts(self, "segments", least=1)
        if isinstance(self.scales, str):
            if self.scales not in ("bids", "clock"):
                raise ValueError(f"scales must be 'bids', 'clock' or numbers, got {self.scales!r}")
        elif not all(0 < scale < np.inf for scale in self.scales):
            raise ValueError("scales must be finite and above 0")

    def fit(
        self,
        reports: Reports,
        previous: Sequence[Network] | None,
        rng: np.random.Generator,
        threads: int = 1,
    ) -> list[Network]:
        market, count = reports.market, reports.market.n_bidders
        recipes = [self.recipe] * count if isinstance(self.recipe, Recipe) else self.recipe
        if len(recipes) != count or not (isinstance(self.scales, str) or len(self.scales) == count):
            raise ValueError(f"recipes and scales by bidder need {count} entries")
        groups = market.groups if self.groups else ()
        neurons = [each.neurons or (16 if groups else 48) for each in recipes]
        layout = lay_out(market.capacities, max(neurons), groups, self.segments)
        depths = {each.depth for each in recipes if each.balanced}
        balances = {depth: balance(layout, depth, item_worth(reports)) for depth in depths}

        def fit_one(bidder: int, recipe: Recipe, rng: np.random.Generator) -> Network:
            last = previous[bidder] if previous and recipe.warm_epochs else None
            heard = len(reports.demand_reports(bidder)[0]) + len(reports.value_reports(bidder)[1])
            if last and last.reports == heard:
                return last
            scale = self._scale(reports, bidder)
            sizes, paces = balances[recipe.depth] if recipe.balanced else (1.0, 1.0)
            if last:
                network = last.rescaled(scale)
            else:
                network = initial_network(layout, recipe.depth, neurons[bidder], scale, rng)
                network.parameters[:] *= sizes
            examples, adam = examples_of(reports, bidder, scale), new_adam(network.parameters)
            adam.paces[:] = paces
            epochs = _warm_epochs(recipe, last, reports, bidder) if last else recipe.epochs
            self._descend(network, examples, adam, recipe.schedule(epochs), rng)
            if recipe.warm_epochs and nearly_fits(network, *reports.value_reports(bidder)):
                interpolate(network, *reports.value_reports(bidder), adam.paces)
            return replace(network, reports=heard)

        return thread_map(threads, fit_one, range(count), recipes, rng.spawn(count))

    def _descend(
        self,
        network: Network,
        examples: Examples,
        adam: Adam,
        schedule: Schedule,
        rng: np.random.Generator,
    ) -> None:
        model = network.layout.wiring, network.parameters, network.depth
        descend(*model, examples, adam, schedule, 0, schedule.epochs, new_seed(rng))

    def _scale(self, reports: Reports, bidder: int) -> float:
        if not isinstance(self.scales, str):
            return float(self.scales[bidder])
        prices, bundles = reports.demand_reports(bidder)
        largest = (prices * bundles).sum(axis=1).max(initial=0.0)
        if self.scales == "bids":
            largest = _HEADROOM * reports.value_reports(bidder)[1].max(initial=largest)
        # A bidder without a bid has refused every positive price, the lowest one too.
        return float(largest or (prices[prices > 0].min() if prices.any() else 1.0))


def _warm_epochs(recipe: Recipe, last: Network, reports: Reports, bidder: int) -> int:
    bundles, values = reports.value_reports(bidder)
    # A new report is one in n, so the steps that it needs fall as 1 / n, and the passes as 1 / n^2.
    needed = recipe.epochs * min(_FEW_REPORTS / max(last.reports, 1), 1) ** 2
    foreseen = nearly_fits(last, bundles, values)
    return math.ceil(max(needed, recipe.warm_epochs * (_FORESEEN if foreseen else 1)))


def examples_of(reports: Reports, bidder: int, scale: float) -> Examples:
    """Return a bidder's reports in a network's scale, with her own demands as first rivals."""
    prices, demanded = reports.demand_reports(bidder)
    valued, values = reports.value_reports(bidder)
    return Examples(
        bundles=np.concatenate([demanded, valued]),
        prices=np.minimum(prices / scale, MAX_PRICE),
        values=np.concatenate([np.zeros(len(prices)), np.minimum(values / scale, MAX_PRICE)]),
        rivals=demanded.copy(),
        ceilings=reports.market.ceilings[bidder].copy(),
        max_units=int(reports.market.max_units[bidder]),
    )
