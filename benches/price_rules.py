"""The study of price rules, as sweeps and reports: ``python -m benches.price_rules STUDY``."""

import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cyclopts
import numpy as np

import bidlab
from auctions import CCA, domains, presets, sats
from auctions.conduct import Noisy
from auctions.values import make_instance
from bidlab.files import read_instance
from bridges import LEARNERS, MultiScaleClock

app = cyclopts.App()
OUT = Path("build/price-rules")
# No bids are collected once the market clears, so the loss is that of the demand rounds.
CLOCK = {"mechanism": CCA(MultiScaleClock(), stop_when_cleared=True)}
CONDUCTS = {"truthful": "truthful", "noisy": Noisy(0.1, value_noise=0)}


@dataclass(frozen=True)
class Tatonnement:
    """Subgradient descent from the reserves, by `step` / sqrt(round) for each supply in excess."""

    step: float

    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        if clock.round == 0:
            return clock.market.reserves
        excess = clock.excess_demand[-1] / clock.market.capacities
        return np.maximum(clock.prices[-1] + self.step / clock.round**0.5 * excess, 0)


def tuned(domain, rounds):
    """Return the tâtonnement that loses least on seeds 1-5, of six around the true unit value."""
    first = domains.load(domain, 1)
    unit = first.optimum().welfare / first.market.capacities.sum()
    rules = {str(k): Tatonnement(unit / 2.5**k) for k in range(-1, 5)}
    compared = [{"name": name, "price_rule": rule} for name, rule in rules.items()]
    faced = {"domain": domain, "clock_rounds": rounds, "seeds": "1-5", "out": OUT / "tuning"}
    runs = bidlab.sweep("auction", *compared, **CLOCK, **faced)
    return rules[runs.groupby("setting")["efficiency_loss"].mean().idxmin()]


def calibrated(rounds, instance):
    """Return the CCA with the authors' start prices, and their increment for so many rounds."""
    rule = presets.calibrated_clock("cca" if rounds > 20 else "mlhca", instance)[0]
    return CCA(rule, stop_when_cleared=True)


def rules(domain, rounds):
    """Return a function for each rule's settings, so that only those asked for are tuned."""
    known = {name: partial(dict, clock_learner=name) for name in LEARNERS}
    known["tatonnement"] = lambda: {"price_rule": tuned(domain, rounds)}
    if domain in sats.DOMAINS:
        known["calibrated"] = lambda: {"mechanism": partial(calibrated, rounds)}
    return known | {
        "no-scatter": lambda: {"price_rule": MultiScaleClock(scatter=0)},
        "ascending": lambda: {"ascending": True},
        "bandit": lambda: {"price_rule": "multiscale-bandit"},
        "bandit-msmw": lambda: {"price_rule": "multiscale-bandit", "clock_pricer": "bandit-msmw"},
    }


def by_world(result):
    return {f"loss_{n}": 1 - each for n, each in enumerate(result.efficiency_by_world, 1)}


@app.command
def compare(names: str, /, *markets: str, seeds: str, rounds: int = 100, conduct: str = "truthful"):
    """Run rules, with commas between, on some domains or on all. The report pairs them by seed."""
    for domain in markets or domains.DOMAINS:
        known, folder = rules(domain, rounds), OUT / f"{domain}-{rounds}-{conduct}-{seeds}"
        compared = [{"name": name, **known[name]()} for name in names.split(",") if name in known]
        faced = {"domain": domain, "conduct": CONDUCTS[conduct], "clock_rounds": rounds}
        runs = bidlab.sweep(
            "auction", *compared, **CLOCK, **faced, measure=by_world, seeds=seeds, out=folder
        )
        bidlab.report(folder).show()
        if "loss_2" in runs:
            print(100 * runs.groupby("setting")[["loss_1", "loss_2", "loss_3"]].mean())


def cats_file(folder, kind, number):
    return make_instance(read_instance(folder / f"{kind}-{number}.cats").bidders)


@app.command
def cats(folder: Path, /):
    """Run the default clock on a folder's files arbitrary-1.cats to regions-50.cats."""
    for kind in ("arbitrary", "paths", "regions"):
        files = partial(cats_file, folder, kind)
        bidlab.sweep("auction", **CLOCK, domain=files, seeds="1-50", out=OUT / f"files-{kind}")
        bidlab.report(OUT / f"files-{kind}").show()


if __name__ == "__main__":
    warnings.simplefilter("ignore", RuntimeWarning)  # some rules are meant to miss
    app()
