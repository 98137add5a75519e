"""The joint training of mean networks and their uncertainty upper bounds, batched over bidders.

The upper bound fits the reports as the mean does. At random bundles it is pushed up, and held
between the mean and the exact upper bound (Weissteiner, Heiss, Siems and Seuken, AAAI 2023).
Values are divided by each bidder's largest.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from auctions.learning.envelope import Envelope
from auctions.learning.initialisation import initial_network
from auctions.learning.modules import TorchPanel, torch
from auctions.learning.optimistic_recipe import OptimisticRecipe
from auctions.learning.training import MixedTraining, Recipe
from auctions.networks.network import Network
from auctions.networks.wiring import Layout
from auctions.vocabulary.arrays import Values
from auctions.vocabulary.reports import Reports

_LEAST_FIT = 0.9  # the R squared on her reports below which a bidder is trained once more
_LEAST_DROPOUT = 1e-4


class Bounds(NamedTuple):
    """Some bidders' networks, and the loss of each pair."""

    mean: list[Network]
    upper: list[Network]
    losses: Values


def train_bounds(
    reports: Reports,
    bidders: Sequence[int],
    layout: Layout,
    recipe: OptimisticRecipe,
    rng: np.random.Generator,
) -> Bounds:
    """Train the bidders' networks, and those that fit badly once more at half the rate."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # more would change the order of sums, and so the auction
    try:
        bounds = _Training(reports, bidders, layout, recipe, rng).run()
        poor = [n for n, i in enumerate(bidders) if not _fits(bounds.upper[n], reports, i)]
        if poor:
            slower = replace(recipe, rate=recipe.rate / 2)
            again = _Training(reports, [bidders[n] for n in poor], layout, slower, rng).run()
            for n, (mean, upper, loss) in zip(poor, zip(*again, strict=True), strict=True):
                if loss < bounds.losses[n]:
                    bounds.mean[n], bounds.upper[n], bounds.losses[n] = mean, upper, loss
    finally:
        torch.set_num_threads(threads)
    return bounds


def _fits(network: Network, reports: Reports, bidder: int) -> bool:
    bundles, values = reports.value_reports(bidder)
    if not values.any():
        return True
    spread = np.append(values, 0).var()  # with the empty bundle, which every network fits
    return np.square(network.values(bundles) - values).sum() / (values.size + 1) <= (
        (1 - _LEAST_FIT) * spread
    )


def _huber(errors: torch.Tensor, smoothing: float) -> torch.Tensor:
    zeros = torch.zeros(()).expand_as(errors)
    return torch.nn.functional.smooth_l1_loss(errors, zeros, reduction="none", beta=smoothing)


def fit_losses(
    mean: torch.Tensor, upper: torch.Tensor, values: torch.Tensor, smoothing: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return both networks' losses on each report. The bound pays extra for lying above one."""
    over = (upper - values).relu()
    tight = _huber(upper - values, 1 / 8) + 0.001 * over + 0.5 * _huber(over, 1 / 128)
    return _huber(mean - values, smoothing), tight


def exploration_loss(
    mean: torch.Tensor, upper: torch.Tensor, exact: torch.Tensor, recipe: OptimisticRecipe
) -> torch.Tensor:
    """Return the upper bound's loss at each random bundle, before its weight."""
    astray = 0.25 * (upper - exact).relu() + recipe.above * (mean - upper).relu()
    margin = 0.01 + upper.minimum(exact) - mean
    pushed = 1 + torch.nn.functional.elu(-recipe.sharpness * margin)
    return recipe.sharpness * _huber(astray, 1 / 64) + pushed


class _Training:
    """One run of Adam. Tensors are indexed by bidder, and short lists of reports are padded."""

    def __init__(
        self,
        reports: Reports,
        bidders: Sequence[int],
        layout: Layout,
        recipe: OptimisticRecipe,
        rng: np.random.Generator,
    ) -> None:
        market, reported = reports.market, [reports.value_reports(i) for i in bidders]
        self.recipe, self.rng = recipe, rng
        self.ceilings = market.ceilings[bidders, None].astype(np.float32)
        self.max_units = market.max_units[bidders, None, None].astype(np.float32)
        scales = [float(values.max(initial=0.0)) or 1.0 for _, values in reported]
        self.mean, self.upper = map(TorchPanel, self._start(reports, bidders, layout, scales))
        for panel in (self.mean, self.upper):
            panel.cutoffs.requires_grad_(recipe.train_cutoffs)
            panel.skip.requires_grad_(recipe.skip)

        sizes = np.array([values.size for _, values in reported])
        known = np.arange(max(sizes.max(), 1)) < sizes[:, None]
        bundles, values = np.zeros((*known.shape, market.n_items)), np.zeros(known.shape)
        self.envelopes = []
        for n, (valued, amounts) in enumerate(reported):
            bundles[n, known[n]], values[n, known[n]] = valued, amounts / scales[n]
            self.envelopes.append(
                Envelope(valued, amounts / scales[n], market.ceilings[bidders[n]])
            )
        self.inputs = self.mean.inputs(bundles)
        self.values, self.known = torch.tensor(values).float(), torch.tensor(known).float()
        self.exploration = torch.tensor(recipe.exploration / (sizes + 1)).float()

    def _start(
        self, reports: Reports, bidders: Sequence[int], layout: Layout, scales: Sequence[float]
    ) -> tuple[list[Network], list[Network]]:
        """Return the mean networks and the upper bounds to start from."""
        recipe = self.recipe
        if recipe.head_start:
            compiled = Recipe(recipe.depth, recipe.neurons, recipe.skip, recipe.head_start)
            learner = MixedTraining(compiled, bool(layout.groups), layout.segments)
            fitted = learner.fit(reports, None, self.rng)
            networks = [fitted[i].rescaled(each) for i, each in zip(bidders, scales, strict=True)]
            return networks, networks
        shape, spread = (layout, recipe.depth, recipe.neurons), (recipe.mean, recipe.variance)
        drawn = [initial_network(*shape, each, self.rng, *spread) for each in [*scales, *scales]]
        return drawn[: len(scales)], drawn[len(scales) :]

    def run(self) -> Bounds:
        """Return each bidder's networks from her epoch of least loss."""
        recipe, panels = self.recipe, (self.mean, self.upper)
        decayed = [each for p in panels for each in (*p.weights, *p.biases, p.output)]
        # A step moves the skip by the rate for every unit, which would undo a head start.
        pace = 1 / sum(self.mean.layout.capacities) if recipe.head_start else 1
        adam = torch.optim.Adam(
            [
                {"params": decayed, "weight_decay": recipe.l2},
                {"params": [each for p in panels for each in p.cutoffs]},
                {"params": [p.skip for p in panels], "lr": pace * recipe.rate},
            ],
            lr=recipe.rate,
            fused=True,
        )
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, recipe.epochs)
        parameters = [each.data for p in panels for each in p.parameters()]
        best = [each.clone() for each in parameters]
        least, explored = torch.full_like(self.exploration, math.inf), None
        for epoch in range(recipe.epochs):
            dropout, rows = recipe.dropout * recipe.dropout_decay**epoch, self.values.shape[1]
            batches = np.array_split(self.rng.permutation(rows), -(-rows // recipe.batch))
            steps = [self._step(adam, torch.from_numpy(batch), dropout) for batch in batches]
            schedule.step()
            mean_fit, upper_fit, exploration = torch.stack(steps).mean(dim=0)
            explored = exploration if explored is None else (explored + exploration) / 2
            losses = mean_fit / 2 + upper_fit + explored
            if (better := (losses < least).nonzero()[:, 0]).numel():
                least[better] = losses[better]
                for kept, each in zip(best, parameters, strict=True):
                    kept[better] = each[better]
        for kept, each in zip(best, parameters, strict=True):
            each.copy_(kept)
        return Bounds(self.mean.networks(), self.upper.networks(), least.numpy().astype(float))

    def _step(self, adam: torch.optim.Adam, batch: torch.Tensor, dropout: float) -> torch.Tensor:
        """Take a step, and return its three losses by bidder."""

        def drop(hidden: torch.Tensor) -> torch.Tensor:
            kept = self.rng.random(hidden.shape, dtype=np.float32) >= dropout
            return hidden * torch.from_numpy(kept / np.float32(1 - dropout))

        recipe, thin = self.recipe, drop if dropout > _LEAST_DROPOUT else None
        points, exact = self._sample()
        inputs, known = self.inputs[:, batch], self.known[:, batch]
        upper = self.upper.outputs(torch.cat([inputs, points], dim=1), thin)
        at_reports, at_points = upper.split([len(batch), recipe.points], dim=1)
        with torch.no_grad():
            expected = self.mean.outputs(points, thin)
        mean = self.mean.outputs(inputs, thin)
        shares = known / known.sum(dim=1, keepdim=True).clamp(min=1)
        fits = fit_losses(mean, at_reports, self.values[:, batch], recipe.smoothing)
        pushed = exploration_loss(expected, at_points, exact, recipe).mean(dim=1)
        losses = torch.stack(
            [*((shares * each).sum(dim=1) for each in fits), self.exploration * pushed]
        )

        adam.zero_grad()
        losses.sum().backward()
        gradients = [p.grad.flatten(1) for p in self.upper.parameters() if p.grad is not None]
        shrink = (recipe.clip / torch.cat(gradients, dim=1).norm(dim=1, keepdim=True)).clamp(max=1)
        for each in gradients:
            each *= shrink
        adam.step()
        self.mean.project()
        self.upper.project()
        return losses.detach()

    def _sample(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the inputs of new points within the bidders' limits, and the exact bounds."""
        shape = self.recipe.points, self.ceilings.shape[-1]
        points = self.ceilings * self.rng.random(shape, dtype=np.float32)
        points *= self.max_units / np.maximum(points.sum(-1, keepdims=True), self.max_units + 1e-9)
        exact = np.array([bound(rows) for bound, rows in zip(self.envelopes, points, strict=True)])
        return self.mean.inputs(points), torch.from_numpy(exact)
