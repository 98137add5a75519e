"""The compiled kernels beside the paper's way: ``pytest benches/test_kernels.py -s``.

The paper's way is a torch step for each report and a MILP for each demand and allocation. Its MILP
here is bidlab's own, which is smaller than the authors' and built faster. Each test prints both
CPU times, their ratio, and how good the two answers are.
"""

import time
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from auctions import (
    Limit,
    Market,
    Milp,
    MixedTraining,
    Panel,
    Reports,
    Search,
    presets,
    sats,
    simulate,
)
from auctions.learning.initialisation import initial_network
from auctions.learning.modules import TorchNetwork
from auctions.mechanisms.random_rounds import random_bundle
from auctions.networks.wiring import lay_out

pytestmark = [
    pytest.mark.benchmark(timer=time.process_time),
    pytest.mark.parametrize("domain", sats.DOMAINS),
    pytest.mark.filterwarnings("ignore::auctions.TimeLimitWarning"),
]

MILP = Milp(time_limit=30, gap=1e-6, incumbent=None)
EPOCHS = 10  # of training, on both sides: a whole one takes minutes the paper's way


@cache
def trained(domain):
    """Return the published networks after up to 40 clock rounds and 20 random values."""
    instance, rng = sats.load(domain, 101), np.random.default_rng(0)
    clock = replace(presets.paper("cca", instance), clock_rounds=40)
    reports = simulate(clock, instance, seed=0).auction.reports
    for index, bidder in enumerate(instance.bidders):
        for _ in range(20):
            bundle = random_bundle(instance.market, index, rng)
            reports.add_value(index, bundle, bidder.value(bundle))
    networks = presets.paper_learner(instance, values=True).fit(reports, None, rng)
    return instance, reports, Panel(instance.market, networks)


def race(benchmark, ours, theirs, quality):
    """Time both ways, report the ratio, and what `quality` makes of each answer."""
    found = benchmark.pedantic(ours, rounds=5, warmup_rounds=1)
    began = time.process_time()
    exact = theirs()
    slow, fast = time.process_time() - began, benchmark.stats["median"]
    figures = {"ms": 1e3 * fast, "paper_ms": 1e3 * slow, "ratio": slow / fast}
    figures |= {"quality": quality(found), "paper_quality": quality(exact)}
    benchmark.extra_info.update(figures)
    print(f"\n{benchmark.name}:", *(f"{key} {each:.6g}" for key, each in figures.items()))
    return found, exact


def test_demand(benchmark, domain):
    """Quality is the total utility of all bidders at four price vectors."""
    _, reports, panel = trained(domain)
    rounds = np.linspace(1, len(reports.prices) - 1, 4, dtype=int)
    posted, rng = reports.prices[rounds], np.random.default_rng(0)

    def demands(optimiser):
        return lambda: [optimiser.demand(panel, prices, rng) for prices in posted]

    def utility(found):
        return sum((x.values - x.bundles @ p).sum() for x, p in zip(found, posted, strict=True))

    found, exact = race(benchmark, demands(Search(restarts=12)), demands(MILP), utility)
    assert utility(found) >= 0.98 * utility(exact)


def test_welfare(benchmark, domain):
    """Quality is the predicted welfare of the main economy."""
    panel, rng = trained(domain)[2], np.random.default_rng(0)

    def allocation(optimiser):
        return lambda: optimiser.allocate(panel, range(panel.market.n_bidders), {}, rng)

    found, exact = race(
        benchmark, allocation(Search(restarts=12)), allocation(MILP), lambda x: x.values.sum()
    )
    print(f"the MILP's status: {exact.status}")
    assert found.values.sum() >= 0.98 * exact.values.sum()


def test_training(benchmark, domain):
    """Quality is the error on her value reports, as a share of her scale. Both are noisy."""
    instance, everyone, panel = trained(domain)
    market, scale = instance.market, panel.networks[-1].scale
    limits = {"0": Limit(market.max_units[-1], market.ceilings[-1])}
    reports = Reports(Market(market.capacities, 1, limits=limits))
    for prices, demands in zip(everyone.prices, everyone.demands, strict=True):
        reports.add_demands(prices, demands[-1:])
    bundles, values = everyone.value_reports(market.n_bidders - 1)
    for bundle, value in zip(bundles, values, strict=True):
        reports.add_value(0, bundle, value)
    recipe = replace(presets.paper_recipe(domain, instance.types[-1], values=True), epochs=EPOCHS)
    learner = MixedTraining(recipe, groups=False, segments=1, scales=[scale])
    torch.set_num_threads(1)
    torch.optim.Adam([torch.zeros(1)])  # the first one imports much of torch
    race(
        benchmark,
        lambda: learner.fit(reports, None, np.random.default_rng(0))[0],
        lambda: train_in_torch(reports, recipe, scale, np.random.default_rng(0)),
        lambda network: np.abs(network.values(bundles) - values).mean() / scale,
    )


def train_in_torch(reports, recipe, scale, rng):
    """Run the paper's Algorithm 4, from the weights that the compiled training starts with."""
    layout = lay_out(reports.market.capacities, recipe.neurons)
    start = initial_network(layout, recipe.depth, recipe.neurons, scale, rng.spawn(1)[0])
    module = TorchNetwork(start)
    module.skip.requires_grad_(recipe.skip)
    adam = torch.optim.Adam(module.parameters(), recipe.rate, weight_decay=recipe.l2)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, recipe.epochs)
    (prices, demanded), (valued, values) = reports.demand_reports(0), reports.value_reports(0)
    rivals = demanded.copy()

    def step(loss):
        adam.zero_grad()
        loss.backward()
        if recipe.clip:
            torch.nn.utils.clip_grad_norm_(module.parameters(), 1)
        adam.step()
        module.project()

    for epoch in range(recipe.epochs):
        for row in rng.permutation(len(prices)):
            if epoch % recipe.refresh == 0:
                panel = Panel(reports.market, [module.network()])
                rivals[row] = MILP.demand(panel, prices[row], rng).bundles[0]
            rival, chosen = module(np.array([rivals[row], demanded[row]]))
            step((rival - chosen - prices[row] @ (rivals[row] - demanded[row])).relu() / scale)
        for rows in np.array_split(rng.permutation(len(values)), len(values) // recipe.value_batch):
            errors = (module(valued[rows]) - torch.tensor(values[rows])) / scale
            step((errors.square() if recipe.loss == "squared" else errors.abs()).mean())
        schedule.step()
    return module.network()
