"""What every rule must do, in every mechanism, from Python and from the command."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from auctions import CCA, MLCCA, MLHCA, Increment, answer, resume, sats, simulate
from bidlab.cli import main
from bridges import BanditClock, MultiScaleClock, MultiScaleNextPrice

pytestmark = pytest.mark.filterwarnings("ignore:the allocation may be poor")

CLOCKS = [MultiScaleClock(), MultiScaleClock(ascending=True), BanditClock()]
MECHANISMS = {
    "cca": lambda rule: CCA(rule),
    "ml-cca": lambda rule: MLCCA(rule, MultiScaleNextPrice(), ml_rounds=4),
    "mlhca": lambda rule: MLHCA(rule, MultiScaleNextPrice(), ml_rounds=2, value_rounds=4),
}
VALUES = np.random.default_rng(0).uniform(1, 2, (4, 3))


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("rule", CLOCKS, ids=repr)
def test_reserves_are_kept(additive, rule, mechanism):
    reserves = np.array([0.5, 0.0, 3.0])
    result = simulate(MECHANISMS[mechanism](rule), additive([1, 2, 3], VALUES, reserves), seed=0)
    assert result.allocation[:, 2].sum() == 0
    assert (result.payments >= result.allocation @ reserves - 1e-9).all()
    assert result.efficiency > 0.85


@pytest.mark.parametrize("rule", CLOCKS, ids=repr)
def test_an_auction_resumed_in_every_round_posts_the_same_prices(rule, tmp_path):
    instance, mechanism = sats.load("srvm", 3), MECHANISMS["ml-cca"](rule)
    auction = mechanism.start(instance.market, seed=0)
    bidders = dict(zip(instance.market.bidders, instance.bidders, strict=True))
    while (query := auction.ask()) is not None:
        auction.tell({name: answer(query, name, bidders[name]) for name in auction.waiting_for})
        auction.save(tmp_path / "auction.json")
        auction = resume(tmp_path / "auction.json")
    assert np.array_equal(auction.reports.prices, simulate(mechanism, instance, seed=0).prices)


def test_ml_rounds_finish_what_a_short_clock_left():
    def efficiency(ml_rounds):
        mechanism = MLCCA(Increment(5.0), MultiScaleNextPrice(), ml_rounds=ml_rounds)
        return np.mean([simulate(mechanism, sats.load("gsvm", s), 0).efficiency for s in (1, 2, 3)])

    assert efficiency(0) < 0.9 < 0.95 < efficiency(30)


def test_ascending_ml_rounds_never_fall():
    mechanism = MLCCA(Increment(5.0), MultiScaleNextPrice(ascending=True), ml_rounds=30)
    result = simulate(mechanism, sats.load("gsvm", 1), seed=0)
    assert result.demand_queries > 20
    assert (np.diff(result.prices, axis=0) >= 0).all()
    assert result.excess_demand[-1].max() <= 0


def test_the_ml_rule_needs_a_clock_before_it():
    with pytest.raises(ValueError, match="earlier clock rounds"):
        simulate(CCA(MultiScaleNextPrice()), sats.load("gsvm", 1), seed=0)


@pytest.mark.parametrize("kind", [MultiScaleClock, BanditClock])
@pytest.mark.parametrize("ends", [(0, 1), (2, 2), (3, 1), (1, np.inf), (np.nan, 1), ("1", 2)])
def test_a_bad_range_is_refused(kind, ends):
    with pytest.raises(ValueError, match="price range"):
        kind(*ends)


def run(capsys, flags):
    status = main(["auction", "srvm", "--json", *flags.split()])
    output = capsys.readouterr()
    return json.loads(output.out) if status == 0 else output.err


@pytest.mark.parametrize("rule", ["multiscale", "multiscale-bandit"])
@pytest.mark.parametrize("rest", ["cca", "ml-cca --ml-rounds 2 --ml-price-rule multiscale"])
def test_the_command_runs_each_rule(capsys, rule, rest):
    clock = f"--price-rule {rule} --low 1 --high 1e4 --clock-rounds 100"
    record = run(capsys, f"{clock} --path --mechanism {rest}")
    assert record["price_rule"] == rule
    assert next(row[0] for row in record["prices"] if row[0]) == pytest.approx(1, rel=0.1)
    assert record["efficiency"] > 0.85


def test_the_command_keeps_prices_ascending_from_the_reserves(capsys):
    clock = "--price-rule multiscale --low 1 --high 100 --ascending"
    flags = f"--mechanism ml-cca {clock} --reserves B=7 --path"
    prices = np.array(run(capsys, flags)["prices"])
    assert prices[0].tolist() == [0, 7, 0]
    assert (np.diff(prices, axis=0) >= 0).all()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--low 5 --high 2", "low < high"),
        ("--price-rule increment --low 1", "no use for --low"),
        ("--price-rule multiscale-bandit --ascending", "lowers prices"),
        ("--ml-price-rule nextprice --ascending", "lowers prices"),
        ("--mechanism cca --ml-price-rule multiscale", "no use for --ml-price-rule"),
        ("--reserves D=1", "unknown item 'D'"),
    ],
)
def test_the_command_refuses_what_cannot_work(capsys, flags, cause):
    assert cause in run(capsys, flags)


def test_the_example_of_an_own_rule_runs():
    example = runpy.run_path(Path(__file__).parents[2] / "examples" / "own_price_rule.py")
    assert example["result"].efficiency > 0.9
