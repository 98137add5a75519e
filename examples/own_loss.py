"""MLHCA with a loss of your own, trained in torch: ``python examples/own_loss.py``.

Each network starts as the compiled learner leaves it. It is then tuned on a loss that weighs
relative errors, so that small bundles count as much as large ones.
"""

import torch

from auctions import MLHCA, MixedTraining, sats, simulate
from auctions.learning.modules import TorchNetwork
from bridges import MultiScaleClock


class RelativeError:
    def fit(self, reports, previous, rng, threads=1):
        networks = MixedTraining().fit(reports, previous, rng, threads)
        return [self.tune(network, reports, bidder) for bidder, network in enumerate(networks)]

    def tune(self, network, reports, bidder):
        bundles, values = (torch.tensor(each) for each in reports.value_reports(bidder))
        if not len(values):
            return network
        module = TorchNetwork(network)
        adam = torch.optim.Adam(module.parameters(), lr=3e-4)
        for _ in range(10):
            adam.zero_grad()
            errors = (module(bundles) - values) / (values + 0.05 * network.scale)
            errors.square().mean().backward()
            adam.step()
            module.project()
        return module.network()


if __name__ == "__main__":
    torch.set_num_threads(1)
    mechanism = MLHCA(MultiScaleClock(), value_learner=RelativeError(), value_rounds=21, block=4)
    result = simulate(mechanism, sats.load("srvm", seed=1), seed=0)
    print(f"efficiency {result.efficiency:.3%} after {result.value_queries} value queries")
