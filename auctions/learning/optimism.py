"""BOCA's learner: networks that bound the bidders' values from above (Weissteiner et al. 2023)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from auctions.learning.optimistic_recipe import OptimisticRecipe
from auctions.networks.network import Network
from auctions.networks.wiring import lay_out
from auctions.vocabulary.parts import check_counts, part
from auctions.vocabulary.reports import Reports


@part
class OptimisticTraining:
    """Train upper bounds on value reports, in torch. Bidders with the same recipe form one batch.

    `recipe`, `groups` and `segments` are as in `MixedTraining`. Only a head start uses demands.

    Examples
    --------
    >>> from auctions import Market
    >>> reports = Reports(Market([1, 1], bidders=1))
    >>> reports.add_value(0, np.array([1, 1]), 8.0)
    >>> [network] = OptimisticTraining().fit(reports, None, np.random.default_rng(0))
    >>> network.values([[1, 1]]).round()
    array([8.])
    """

    recipe: OptimisticRecipe | Sequence[OptimisticRecipe] = OptimisticRecipe()
    groups: bool = True
    segments: int = 16

    def __post_init__(self) -> None:
        check_counts(self, "segments", least=1)

    def fit(
        self,
        reports: Reports,
        previous: Sequence[Network] | None,
        rng: np.random.Generator,
        threads: int = 1,
    ) -> list[Network]:
        from auctions.learning.uncertainty import train_bounds  # torch takes seconds to import

        market, count = reports.market, reports.market.n_bidders
        recipes = self.recipe if isinstance(self.recipe, Sequence) else [self.recipe] * count
        if len(recipes) != count:
            raise ValueError(f"recipes by bidder need {count} entries")
        batches = defaultdict(list)
        for bidder, recipe in enumerate(recipes):
            batches[recipe].append(bidder)
        networks: dict[int, Network] = {}
        for recipe, bidders in batches.items():
            groups = market.groups if self.groups else ()
            layout = lay_out(market.capacities, recipe.neurons, groups, self.segments)
            bounds = train_bounds(reports, bidders, layout, recipe, rng)
            networks.update(zip(bidders, bounds.upper, strict=True))
        return [networks[bidder] for bidder in range(count)]
