import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from auctions import Layer, Market, MixedTraining, Network, Panel, Recipe, Reports, Search, sats
from auctions.learning.descent import descend, new_adam
from auctions.learning.initialisation import initial_network, mixture
from auctions.learning.training import examples_of
from auctions.networks.wiring import lay_out

CAPACITIES = np.array([1, 3, 2, 5, 1, 4])
SHAPES = [  # depth, neurons, groups, segments
    (1, 32, (), 1),
    (1, 10, ((0, 1), (1, 2, 5)), 3),
    (2, 20, (), 1),
    (3, 30, ((3, 4),), 16),
    (4, 8, (), 2),
]


def random_network(shape, rng, scale=1.0):
    depth, neurons, groups, segments = shape
    network = initial_network(
        lay_out(CAPACITIES, neurons, groups, segments), depth, neurons, 1, rng
    )
    network.parameters[:] *= rng.uniform(0.5, 1.5, network.parameters.shape)
    network.skip[:] = rng.uniform(0.01, 0.05, network.skip.size)
    return network.rescaled(scale)


def random_bundles(rng, count):
    return rng.integers(0, CAPACITIES + 1, size=(count, CAPACITIES.size))


class Definition:
    """The network written out in torch, in float64."""

    def __init__(self, network):
        self.network = network
        arrays = [
            *(each for layer in network.layers for each in layer),
            network.output,
            network.skip,
        ]
        self.tensors = [torch.tensor(np.array(a, float), requires_grad=True) for a in arrays]

    def __call__(self, bundles):
        *hidden, output, skip = self.tensors
        units = torch.tensor(self.network.inputs(bundles).astype(float))
        h = units / torch.tensor(CAPACITIES[self.network.layout.input_item])
        for weights, biases, cutoffs in zip(hidden[::3], hidden[1::3], hidden[2::3], strict=True):
            h = torch.minimum(cutoffs, torch.relu(h @ weights.T + biases))
        return h @ output + units @ skip


def arrays_of(network):
    return [*(each for layer in network.layers for each in layer), network.output, network.skip]


def mixed_examples(rng):
    reports = Reports(Market(CAPACITIES, 1))
    for bundle in random_bundles(rng, 6):
        reports.add_demands(rng.uniform(0, 0.05, CAPACITIES.size), bundle[None])
    for bundle in random_bundles(rng, 5):
        reports.add_value(0, bundle, rng.uniform(0, 1.5))
    rivals = np.vstack([random_bundles(rng, 3), np.tile(CAPACITIES, (3, 1))])
    return examples_of(reports, 0, 1.0)._replace(rivals=rivals)


def losses(model, examples, loss):
    demanded, valued = examples.bundles[:6], examples.bundles[6:]
    extra_cost = torch.tensor((examples.prices * (examples.rivals - demanded)).sum(axis=1))
    yield torch.relu(model(examples.rivals) - model(demanded) - extra_cost).mean()
    errors = model(valued) - torch.tensor(examples.values[6:])
    yield (errors.abs() if loss == "absolute" else errors**2).mean()


@pytest.mark.parametrize("shape", SHAPES)
def test_values_follow_the_definition(shape):
    rng = np.random.default_rng(0)
    network, bundles = random_network(shape, rng, scale=7.0), random_bundles(rng, 50)
    expected = 7.0 * Definition(network)(bundles).detach().numpy()
    np.testing.assert_allclose(network.values(bundles), expected, rtol=1e-5)
    panel = Panel(Market(CAPACITIES, 1), [network])
    np.testing.assert_allclose([panel.values(x[None])[0] for x in bundles], expected, rtol=1e-5)


@pytest.mark.parametrize("loss", ["absolute", "squared"])
@pytest.mark.parametrize("shape", SHAPES)
def test_gradients_agree_with_autograd(shape, loss):
    rng = np.random.default_rng(1)
    network, examples = random_network(shape, rng), mixed_examples(rng)
    model, adam = Definition(network), new_adam(network.parameters)
    on_demands, on_values = losses(model, examples, loss)
    assert on_demands > 0
    (0.09 * on_demands + 0.1 * on_values).backward()  # Adam's first moment after the two steps

    recipe = Recipe(loss=loss, demand_batch=6, value_batch=5, l2=0)
    schedule = recipe.schedule(recipe.epochs)._replace(rate=0.0, refresh=0)
    descend(network.layout.wiring, network.parameters, shape[0], examples, adam, schedule, 0, 1, 0)

    gradients = arrays_of(Network(network.layout, network.depth, adam.first))
    for ours, tensor in zip(gradients, model.tensors, strict=True):
        live = tensor.detach().numpy() != 0  # the others are padding, or outside a group
        assert np.abs(tensor.grad.numpy()[live]).max() > 0
        np.testing.assert_allclose(ours[live], tensor.grad.numpy()[live], rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize("clip", [False, True])
def test_training_follows_torch_adam_with_cosine_schedule_and_projection(clip):
    rng = np.random.default_rng(2)
    network, examples = random_network((2, 16, (), 1), rng), mixed_examples(rng)
    model = Definition(network)
    optimiser = torch.optim.Adam(model.tensors, lr=2e-3, weight_decay=1e-3, eps=1e-12)
    cosine = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 8)
    for _ in range(8):
        for kind in range(2):
            optimiser.zero_grad()
            list(losses(model, examples, "squared"))[kind].backward()
            if clip:
                torch.nn.utils.clip_grad_norm_(model.tensors, 1.0)
            optimiser.step()
            for index, tensor in enumerate(model.tensors):
                tensor.data.clamp_(**{"max" if index in (1, 4) else "min": 0})
        cosine.step()

    recipe = Recipe(
        epochs=8, rate=2e-3, l2=1e-3, loss="squared", demand_batch=6, value_batch=5, clip=clip
    )
    schedule, adam = (
        recipe.schedule(recipe.epochs)._replace(refresh=0),
        new_adam(network.parameters),
    )
    descend(network.layout.wiring, network.parameters, 2, examples, adam, schedule, 0, 8, 0)
    for ours, tensor in zip(arrays_of(network), model.tensors, strict=True):
        np.testing.assert_allclose(ours, tensor.detach().numpy(), atol=2e-5)


@given(st.sampled_from(SHAPES), st.integers(0, 10**6))
def test_networks_are_normalised_and_monotone(shape, seed):
    rng = np.random.default_rng(seed)
    network, larger = random_network(shape, rng), random_bundles(rng, 20)
    smaller = rng.integers(0, larger + 1)
    assert network.values([0 * CAPACITIES]) == 0
    assert (network.values(smaller) <= network.values(larger) + 1e-6).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_dense_arrays_and_plain_data_round_trip(shape):
    network = random_network(shape, np.random.default_rng(3), scale=5.0)
    dense = Network.from_layers(network.layout, network.layers, network.output, network.skip, 5.0)
    for copy in (dense, Network.from_dict(network.to_dict())):
        assert copy.scale == 5.0
        np.testing.assert_array_equal(copy.parameters, network.parameters)


def test_a_panel_takes_networks_of_different_shapes():
    rng = np.random.default_rng(4)
    shapes = [(1, 8, (), 1), (3, 40, (), 1), (2, 16, ((0, 1),), 1)]
    networks, bundles = [random_network(each, rng) for each in shapes], random_bundles(rng, 3)
    expected = [network.values([x])[0] for network, x in zip(networks, bundles, strict=True)]
    np.testing.assert_allclose(
        Panel(Market(CAPACITIES, 3), networks).values(bundles), expected, 1e-5
    )


@pytest.mark.parametrize(
    ("inputs", "published"),
    [
        (3, (0.683333, 1, 0)),
        (18, (0.222680, 0.498345, 0.005816)),
        (42, (0.170695, 0.281934, 0.000953)),
    ],
)
def test_initial_weights_have_the_published_mixture(inputs, published):
    assert mixture(inputs) == pytest.approx(published, abs=1e-6)


def test_initial_rows_have_the_intended_mean_and_variance():
    network = initial_network(lay_out([1] * 42, 2048), 1, 2048, 1.0, np.random.default_rng(0))
    sums = network.layers[0].weights.sum(axis=1)
    assert (sums.mean(), sums.var()) == pytest.approx((1.025, 0.09), abs=0.02)


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (Layer(np.array([[1.0, -1.0]]), np.zeros(1), np.ones(1)), ">= 0"),
        (Layer(np.ones((1, 2)), np.ones(1), np.ones(1)), "biases <= 0"),
        (Layer(np.full((1, 2), np.nan), np.zeros(1), np.ones(1)), "finite"),
        (Layer(np.ones((1, 3)), np.zeros(1), np.ones(1)), r"shape \(1, 2\)"),
    ],
)
def test_a_network_that_is_not_monotone_is_refused(layer, message):
    with pytest.raises(ValueError, match=message):
        Network.from_layers([1, 1], [layer], [1.0])


def test_mixed_training_explains_both_kinds_of_report():
    instance, rng = sats.load("srvm", 1), np.random.default_rng(0)
    reports = Reports(instance.market)
    for prices in rng.uniform(0, [500, 120, 30], size=(30, 3)):
        reports.add_demands(prices, np.array([each.demand(prices) for each in instance.bidders]))
    asked = rng.integers(0, instance.market.capacities + 1, size=(20, 3))
    for index, bidder in enumerate(instance.bidders):
        for bundle in asked:
            reports.add_value(index, bundle, bidder.value(bundle))

    networks = MixedTraining().fit(reports, None, rng)
    panel, bidder = Panel(instance.market, networks), instance.bidders[-1]
    top = bidder.value(instance.market.capacities)
    assert np.abs(networks[-1].values(asked) - bidder.values(asked)).mean() < 0.01 * top
    for prices, demands in zip(reports.prices, reports.demands, strict=True):
        predicted = Search().demand(panel, prices, rng).bundles[-1]
        regret = bidder.value(demands[-1]) - bidder.value(predicted)
        assert regret - prices @ (demands[-1] - predicted) < 0.05 * top
