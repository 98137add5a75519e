"""The torch modules, and BOCA's learner on top of them."""

import itertools
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from auctions import Market, OptimisticRecipe, Reports, sats
from auctions.learning.envelope import Envelope
from auctions.learning.initialisation import initial_network
from auctions.learning.modules import TorchNetwork, TorchPanel
from auctions.learning.uncertainty import exploration_loss, fit_losses, train_bounds
from auctions.networks.wiring import lay_out

CAPACITIES = np.array([1, 7, 3, 40])


def network(depth, groups, segments, seed=0):
    rng = np.random.default_rng(seed)
    drawn = initial_network(lay_out(CAPACITIES, 20, groups, segments), depth, 20, 1e8, rng)
    drawn.parameters[:] *= rng.uniform(0.5, 1.5, drawn.parameters.shape)
    drawn.skip[:] = 0.01 * rng.random(drawn.skip.size)
    return drawn, rng.integers(CAPACITIES + 1, size=(50, 4))


@pytest.mark.parametrize("shape", [(1, (), 1), (1, [[0, 1], [3]], 16), (3, [[1, 2]], 4)], ids=str)
def test_a_network_survives_the_round_trip_and_training(shape):
    original, bundles = network(*shape)
    before, module = original.parameters.copy(), TorchNetwork(original)
    assert module(bundles).detach().numpy() == pytest.approx(original.values(bundles), rel=1e-5)
    assert module(bundles[0]).shape == ()
    assert module.network().layout is original.layout
    assert (module.network().parameters == before).all()

    adam = torch.optim.Adam(module.parameters(), lr=1e-4)
    for _ in range(5):
        adam.zero_grad()
        (module(bundles) / 1e8 - 0.5).square().mean().backward()
        adam.step()
        module.project()
    tuned = module.network().values(bundles)
    assert tuned == pytest.approx(module(bundles).detach().numpy(), rel=1e-5)
    assert np.square(tuned - 5e7).mean() < np.square(original.values(bundles) - 5e7).mean()
    assert (original.parameters == before).all()


def test_what_is_no_monotone_network_is_refused():
    module = TorchNetwork(network(1, (), 1)[0])
    module.output.data[0, 0] = -1
    with pytest.raises(ValueError, match=">= 0"):
        module.network()
    with pytest.raises(ValueError, match="one shape"):
        TorchPanel([network(depth, (), 1)[0] for depth in (1, 2)])


def test_importing_auctions_leaves_torch_alone():
    code = "import sys, auctions; auctions.BOCA(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_example_trains_its_own_loss_inside_mlhca(capsys):
    runpy.run_path(Path(__file__).parents[2] / "examples" / "own_loss.py", run_name="__main__")
    words = capsys.readouterr().out.split()
    assert float(words[1].rstrip("%")) > 99
    assert int(words[3]) > 1


@given(st.integers(0, 2**32))
def test_the_exact_bound_is_the_least_report_above_a_bundle(seed):
    rng, full = np.random.default_rng(seed), np.array([3, 1, 2])
    reported = np.vstack([rng.integers(full + 1, size=(6, 3)), full])
    values = np.sqrt(reported @ rng.integers(4, size=3))
    bundles = np.array([*itertools.product(*map(range, full + 1))])
    least = [values[(x <= reported).all(axis=1)].min() * x.any() for x in bundles]
    assert Envelope(reported, values, full)(bundles) == pytest.approx(least, abs=1e-5)


def test_the_exact_bound_between_single_units_is_the_published_network():
    rng = np.random.default_rng(0)
    reported = np.vstack([np.zeros(4, int), [[0, 1, 0, 0], [1, 1, 0, 0], [0, 1, 1, 1], [1] * 4]])
    values, points = np.array([0, 0.2, 0.3, 0.7, 1]), rng.random((200, 4)) ** 2
    inner = np.clip(points @ (1 - reported).T, 0, 1).cumsum(axis=1) - np.arange(5)
    expected = np.clip(inner[:, :-1], 0, 1) @ np.diff(values)
    found = Envelope(reported[1:], values[1:], reported[-1])(points)
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_losses_at_points_worked_by_hand():
    mean, upper, value = torch.tensor([0.4, 0.6, 0.5], dtype=torch.float64)
    losses = [each.item() for each in fit_losses(mean, upper, value, smoothing=1 / 32)]
    assert losses == pytest.approx([0.1 - 1 / 64, 0.04 + 0.0001 + 0.5 * (0.1 - 1 / 256)])
    recipe = OptimisticRecipe(sharpness=10, above=2)
    over_the_bound = exploration_loss(mean, upper, value, recipe).item()
    assert over_the_bound == pytest.approx(10 * (0.025 - 1 / 128) + np.exp(-1.1))
    under_the_mean = exploration_loss(value, mean, upper, recipe).item()
    assert under_the_mean == pytest.approx(10 * (0.2 - 1 / 128) + 1.9)


@pytest.mark.parametrize(
    "recipe",
    [OptimisticRecipe(), OptimisticRecipe(1, epochs=400, rate=5e-3, head_start=0, dropout=0.2)],
    ids=["default", "from scratch"],
)
def test_the_upper_bound_meets_the_reports_and_lies_above_the_mean_elsewhere(recipe):
    instance, rng = sats.load("srvm", seed=1), np.random.default_rng(0)
    full = instance.market.capacities
    reports, bidders = Reports(Market(full, 3)), instance.bidders[-2:]
    for index, bidder in enumerate(bidders):  # lists of three lengths, one of them empty
        for bundle in [full, *rng.integers(full + 1, size=(8 + 6 * index, 3))]:
            reports.add_value(index, bundle, bidder.value(bundle))
    bounds = train_bounds(reports, [0, 1, 2], lay_out(full, 32, (), 16), recipe, rng)
    unseen = rng.integers(full + 1, size=(500, 3))
    for index in range(2):
        bundles, values = reports.value_reports(index)
        mean, upper = bounds.mean[index], bounds.upper[index]
        assert np.abs(upper.values(bundles) - values).mean() < 0.02 * values.max()
        assert np.abs(mean.values(bundles) - values).mean() < 0.02 * values.max()
        assert (upper.values(unseen) >= mean.values(unseen) - 0.005 * values.max()).mean() > 0.95
        assert (upper.values(unseen) - mean.values(unseen)).mean() > 0.01 * values.max()
