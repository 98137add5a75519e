"""Mixed training in which an optimiser of your choice finds the network's own demands."""

import numpy as np

from auctions.learning.descent import Adam, Examples, Schedule, descend
from auctions.learning.training import MixedTraining
from auctions.networks.draws import new_seed
from auctions.networks.network import Network
from auctions.networks.panel import Panel
from auctions.optimisers.milp import Milp
from auctions.optimisers.search import Optimiser
from auctions.vocabulary.market import Limit, Market
from auctions.vocabulary.parts import part


@part
class ExactTraining(MixedTraining):
    """`MixedTraining` whose rival demands come from `optimiser`, in place of the built-in search.

    They are all found at the start of every `Recipe.refresh`-th epoch.

    Examples
    --------
    >>> from auctions import Enumeration, Reports
    >>> reports = Reports(Market([3], bidders=1))
    >>> for price, units in [(1.0, 3), (2.0, 2), (4.0, 1), (8.0, 0)]:
    ...     reports.add_demands(np.array([price]), np.array([[units]]))
    >>> learner = ExactTraining(optimiser=Enumeration())
    >>> [network] = learner.fit(reports, None, np.random.default_rng(0))
    >>> bool(4 <= network.values([[1]])[0] <= 8)
    True
    """

    optimiser: Optimiser = Milp()

    def _descend(
        self,
        network: Network,
        examples: Examples,
        adam: Adam,
        schedule: Schedule,
        rng: np.random.Generator,
    ) -> None:
        limit = Limit(examples.max_units, examples.ceilings.tolist())
        alone = Market(network.layout.capacities, ["her"], limits={"her": limit})
        model = network.layout.wiring, network.parameters, network.depth
        without_search = schedule._replace(refresh=0)
        for first in range(0, schedule.epochs, schedule.refresh):
            panel = Panel(alone, [network])
            for prices, rival in zip(network.scale * examples.prices, examples.rivals, strict=True):
                rival[:] = self.optimiser.demand(panel, prices, rng, rival[None]).bundles[0]
            end = min(first + schedule.refresh, schedule.epochs)
            descend(*model, examples, adam, without_search, first, end, new_seed(rng))
