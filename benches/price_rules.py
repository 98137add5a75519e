"""The study of price rules: efficiency and revenue, tested seed by seed."""

import time
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cyclopts
import numpy as np
import pandas as pd

from auctions import CCA, Instance, presets, sats, simulate
from benches.output import interval, table
from bidlab.auction.design import build_mechanism
from bidlab.auction.settings import Settings
from bidlab.reports.statistics import Mean, paired
from bidlab.runs.seeds import parse_seeds
from bridges import MultiScaleClock


class Tatonnement(MultiScaleClock):
    """The same search and schedule, with plain multiplication in place of the learners."""

    def _start_learners(self, markups):
        return {"means": markups}

    def _learn(self, learners, steps):
        learners["means"] = learners["means"] * np.exp(steps)
        return learners["means"]


def named(mechanism, price_rule, ml_price_rule=None, **flags):
    """Return what builds the mechanism that the command runs for these flags."""
    rules = {"price_rule": price_rule, "ml_price_rule": ml_price_rule}
    return partial(build_mechanism, Settings("any", mechanism=mechanism, **rules, **flags))


def miscalibrated(factor):
    def build(instance):
        rule = presets.calibrated_clock("cca", instance)[0]
        return CCA(replace(rule, start_prices=factor * rule.start_prices))

    return build


def ascending_near_calibration(instance):
    """Return the ascending clock with a range of four powers of ten."""
    typical = float(np.median(sats.average_item_values(instance.domain)))
    return CCA(MultiScaleClock(typical / 100, typical * 100, ascending=True))


CONDUCTS = "truthful", "rescaled", "noisy", "shading"
RULES = {
    "multiscale": named("cca", "multiscale"),
    "tatonnement": lambda instance: CCA(Tatonnement()),
    "calibrated": named("cca", "increment"),
    "too-low": miscalibrated(1e-3),
    "too-high": miscalibrated(30),
    "plain": named("cca", "multiscale-plain"),
    "ascending": named("cca", "multiscale", ascending=True),
    "ascending-narrow": ascending_near_calibration,
    "bandit": named("cca", "multiscale-bandit"),
    "ml-multiscale": named("ml-cca", "multiscale", "multiscale"),
    "ml-nextprice": named("ml-cca", "multiscale", "nextprice"),
    "mlhca-calibrated": named("mlhca", "increment", "nextprice"),
    "mlhca-multiscale": named("mlhca", "multiscale", "multiscale"),
    "mlhca-nextprice": named("mlhca", "multiscale", "nextprice"),
}


@dataclass
class Distorted:
    """A bidder who acts on a multiple of her values, and misjudges each price anew each round."""

    bidder: object
    factor: float
    noise: float
    rng: np.random.Generator

    def demand(self, prices):
        errors = self.rng.lognormal(0, self.noise, prices.size)
        return self.bidder.demand(prices * errors / self.factor)

    def values(self, bundles):
        return self.factor * self.bidder.values(bundles)


def distort(instance, conduct, seed):
    """Return the instance as the auction meets it, and the unit of money in it."""
    rng, n = np.random.default_rng(seed), instance.market.n_bidders
    unit = 10 ** rng.uniform(-1, 3) if conduct == "rescaled" else 1.0
    factors = rng.uniform(0.6, 1, n) if conduct == "shading" else np.full(n, unit)
    noise = 0.1 if conduct == "noisy" else 0.0
    pairs = zip(instance.bidders, factors, strict=True)
    return Instance(instance.market, [Distorted(*pair, noise, rng) for pair in pairs]), unit


def measure(instance, rule, conduct):
    """Return the loss and the VCG revenue, in % of the true optimal welfare, and CPU seconds."""
    mechanism, (met, unit) = RULES[rule](instance), distort(instance, conduct, instance.seed)
    began = time.process_time()
    outcome = simulate(mechanism, met, instance.seed).auction.outcome
    seconds, percent = time.process_time() - began, instance.optimum().welfare / 100
    loss = max(100 - instance.welfare(outcome.allocation) / percent, 0)
    return loss, outcome.revenue / unit / percent, seconds


def compared(losses, reference):
    test = paired(losses, reference)
    signs = f"{test.lower}:{test.higher}"
    return interval(Mean(losses.values())), test.difference, f"{test.p:.2g}", signs


def rows(domain, rules, conducts, seeds, published):
    instances, first = [sats.load(domain, seed) for seed in seeds], None
    for conduct in conducts:
        for rule in rules:
            losses, revenues, seconds = np.array([measure(i, rule, conduct) for i in instances]).T
            by_seed = dict(zip(seeds, losses, strict=True))
            first = first or by_seed
            others = f"{revenues.mean():.1f}", f"{np.median(seconds):.2f}"
            yield f"{rule}, {conduct}", *compared(by_seed, first), *others
    if published:
        theirs = pd.read_csv(published).query(
            f"domain == '{domain.upper()}' and mechanism == 'ML-CCA' and round == 100"
        )
        by_seed = dict(zip(theirs.seed, 100 * (1 - theirs.clock), strict=True))
        yield "published ML-CCA", *compared(by_seed, first), "", ""


def main(
    *rules: str,
    seeds: str = "101-200",
    domains: str = ",".join(sats.DOMAINS),
    bidders: str = "truthful",
    published: Path | None = None,
):
    """Print each rule's efficiency loss and revenue, and test it seed by seed against the first.

    Parameters
    ----------
    rules
        Names from this file's RULES.
    bidders
        Any of truthful, rescaled, noisy and shading, with commas between.
    published
        The ML-CCA paper's results by seed, as a CSV file with the columns domain, mechanism, seed,
        round and clock.
    """
    conducts = bidders.split(",")
    if not rules or {*rules} - {*RULES} or {*conducts} - {*CONDUCTS}:
        raise SystemExit(f"choose rules from {', '.join(RULES)}; bidders from {CONDUCTS}")
    warnings.simplefilter("ignore", RuntimeWarning)  # some rules are meant to miss
    header = "rule", "loss %", "less the first's", "p", "lower:higher", "revenue %", "seconds"
    for domain in domains.split(","):
        table(domain.upper(), header, rows(domain, rules, conducts, parse_seeds(seeds), published))


if __name__ == "__main__":
    cyclopts.run(main)
