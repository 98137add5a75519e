"""A name means one object, from flags, from a sweep file and from Python."""

import json
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import bidlab
import bridges
import multiscale
from auctions import CCA, MLCCA, Increment, domains, simulate
from bidlab import catalogue
from bidlab.auction.design import build_mechanism
from bidlab.auction.settings import Settings
from bidlab.cli import main
from bidlab.slots import Slot
from multiscale import AuctionPricer, PostedPricer, values
from multiscale.pricing.algorithms import POSTED, Problem, build

SHORT = {"clock_rounds": 8, "ml_rounds": 1, "value_rounds": 3}
BLOCKS = domains.load("blocks", 1)
MECHANISM_SLOTS = {
    key: spec.slot for key, spec in Settings.specs().items() if spec.slot and spec.to == key
}


def names(slot):
    return pytest.mark.parametrize("name", slot.parts)


def record(experiment, **settings):
    [row] = bidlab.sweep(experiment, **settings, seeds=1, lists=True).to_dict("records")
    return row


def assert_is_the_auction(row, mechanism, instance=BLOCKS, **how):
    result = simulate(mechanism, instance, 1, **how)
    assert row["allocation"] == result.allocation.tolist()
    assert row["payments"] == result.payments.tolist()
    assert row["utilities"] == result.utilities.tolist()
    assert (row["demand_queries"], row["value_queries"]) == (
        result.demand_queries,
        result.value_queries,
    )


def assert_same(named, own, *labels):
    """Compare two rows, but for the time and for the columns that name an object."""
    for key in named.keys() - {"seconds", "problem", "setting", *labels}:
        assert named[key] == own[key], key


def test_every_slot_of_the_catalogue_is_tested_here():
    tested = {*map(id, MECHANISM_SLOTS.values())}
    others = {k for k, v in vars(catalogue).items() if isinstance(v, Slot) and id(v) not in tested}
    others -= {"DOMAINS", "CONDUCTS", "MECHANISMS", "CLOCK_LEARNERS", "CLOCK_PRICERS"}
    assert others == {"STREAMS", "SCENARIOS", "ADVERSARIES", "LEARNERS", "PRICERS"}


@names(catalogue.DOMAINS)
def test_a_domain(name):
    mechanism = CCA(Increment(1.0, rate=3), clock_rounds=4)
    named = record("auction", domain=name, mechanism=mechanism)
    assert_is_the_auction(named, mechanism, domains.load(name, 1))
    for own in (partial(domains.load, name), domains.load(name, 1)):
        assert_same(named, record("auction", domain=own, mechanism=mechanism), "domain")


@names(catalogue.CONDUCTS)
def test_a_conduct(name):
    conduct, cca = catalogue.CONDUCTS.parts[name](), {"domain": "blocks", "mechanism": "cca"}
    named = record("auction", **cca, conduct=name)
    assert_same(named, record("auction", **cca, conduct=conduct))
    assert_is_the_auction(named, CCA(bridges.MultiScaleClock()), conduct=conduct)


@names(catalogue.MECHANISMS)
def test_a_mechanism(name):
    if name == "boca":
        pytest.importorskip("torch")
    kind = catalogue.MECHANISMS.parts[name]
    whole = kind(bridges.MultiScaleClock()) if kind in (CCA, MLCCA) else kind()
    assert build_mechanism(Settings("blocks", mechanism=name), BLOCKS) == whole
    short = {key: rounds for key, rounds in SHORT.items() if hasattr(whole, key)}
    short |= {"random_rounds": 3} if name == "boca" else {}  # which spares its training
    named = record("auction", domain="blocks", mechanism=name, **short)
    assert_same(named, record("auction", domain="blocks", mechanism=whole, **short), "mechanism")
    assert_is_the_auction(named, replace(whole, **short))


@pytest.mark.parametrize(
    ("key", "name"), [(key, name) for key, slot in MECHANISM_SLOTS.items() for name in slot.parts]
)
def test_a_part_of_the_mechanism(key, name):
    kind, short = MECHANISM_SLOTS[key].parts[name], dict(SHORT)
    part = Increment(5.0) if kind is Increment else kind() if isinstance(kind, type) else kind
    if name in ("milp", "optimistic"):  # slow ones are put in their place, and not called on
        short |= {"ml_rounds": 0, "value_rounds": 1}
    started = {"start_price": 5.0} if kind is Increment else {}
    named = record("auction", domain="blocks", **short, **started, **{key: name})
    own = record("auction", domain="blocks", **short, **{key: part})
    assert_same(named, own, *started, *[key] * bool(started))
    slot = {key: (part,) if key == "activity_rules" else part}
    assert_is_the_auction(named, bridges.mlhca(**short, **slot))


@names(catalogue.CLOCK_LEARNERS)
def test_a_learner_of_the_clock(name):
    kind, cca = catalogue.CLOCK_LEARNERS.parts[name], {"domain": "blocks", "mechanism": "cca"}
    named = record("auction", **cca, clock_learner=name)
    assert_same(named, record("auction", **cca, clock_learner=kind))
    assert_is_the_auction(named, CCA(bridges.MultiScaleClock(learner=kind)))


@names(catalogue.CLOCK_PRICERS)
def test_a_pricer_of_the_bandit_clock(name):
    rule = {"price_rule": "multiscale-bandit", "clock_pricer": name, "clock_rounds": 24}
    named = record("auction", domain="blocks", mechanism="cca", **rule)
    assert_is_the_auction(named, CCA(bridges.BanditClock(algorithm=name), clock_rounds=24))


@names(catalogue.ADVERSARIES)
def test_an_adversary(name):
    study = partial(record, "regret", learner="prod", rounds=500)
    assert_same(study(adversary=name), study(adversary=catalogue.ADVERSARIES.parts[name]))


@names(catalogue.LEARNERS)
def test_a_learner(name):
    def make(ranges, seed, horizon):
        return build(name, catalogue.LEARNERS.parts, Problem(ranges, seed, horizon))

    study = partial(record, "regret", adversary="coin-flips", rounds=50, actions=3)
    own = getattr(
        multiscale, {"msmw": "MSMW", "hedge": "Hedge", "exp3": "Exp3"}.get(name, ""), make
    )
    assert_same(study(learner=name), study(learner=own), "learner")


@names(catalogue.PRICERS)
def test_a_pricer(name):
    buyers = values.lognormal(200, np.random.default_rng(0))
    kind, feedback = (PostedPricer, "sales") if name in POSTED else (AuctionPricer, "values")
    row = record("price", values=buyers, algorithm=name, feedback=feedback, low=1, high=100)
    assert row["revenue"] == kind(1, 100, algorithm=name, horizon=200, seed=1).run(buyers).revenue


@pytest.mark.parametrize("name", ["drop", "late-sales", "features-bent", "stock-half"])
def test_a_scenario_is_its_object(name):
    own = replace(catalogue.SCENARIOS.parts[name], visitors=400)
    named = record("price", values=name, rounds=400)
    assert_same(named, record("price", values=own), "file", "rounds")
    assert named["share_of_clairvoyant"] == pytest.approx(100 * own.play(named["seed"]).share)


@names(catalogue.STREAMS)
def test_a_stream(name):
    stream = catalogue.STREAMS.parts[name]
    named = record("price", values=name, rounds=50)
    assert_same(named, record("price", values=stream.draw, rounds=50), "file", "read")


@pytest.mark.parametrize(("kind", "feedback"), [(PostedPricer, "sales"), (AuctionPricer, "values")])
def test_a_pricer_has_the_defaults_of_the_library(kind, feedback):
    buyers = values.lognormal(300, np.random.default_rng(0))
    expected = kind(horizon=300, seed=1).run(buyers).revenue
    assert record("price", values=buyers, feedback=feedback)["revenue"] == expected


def test_a_pricer_of_an_older_sweep_file_is_found_under_its_new_name():
    assert catalogue.PRICERS.check("guarded-ucb") == "guarded-demand"


@pytest.mark.parametrize("domain", ["blocks", "mrvm"])
@pytest.mark.parametrize(
    "rule", ["multiscale", bridges.MultiScaleClock(high=1e9), Increment(1.0), None]
)
def test_the_price_rule_does_not_change_the_rounds(domain, rule):
    settings = Settings(domain, mechanism="ml-cca", price_rule=rule)
    mechanism = build_mechanism(settings, domains.load(domain, 1))
    assert mechanism == MLCCA(mechanism.price_rule)


@pytest.mark.parametrize("name", ["mlhca", "ml-cca", "cca", "mlca"])
def test_a_flag_at_its_default_changes_nothing(name):
    usual = build_mechanism(Settings("blocks", mechanism=name), BLOCKS)
    for key, spec in Settings.specs().items():
        default = usual
        for field in spec.to.split()[0].split(".") if spec.to else ["none"]:
            default = getattr(default, field, None)
        if default is not None and key not in ("marginal_economies", "activity_rules"):
            settings = Settings("blocks", mechanism=name, **{key: Settings.check(key, default)})
            assert build_mechanism(settings, BLOCKS) == usual, key


@pytest.mark.parametrize(
    ("experiment", "settings"),
    [
        (
            "auction",
            {"domain": "blocks", "mechanism": "cca", "conduct": "shading=0.5", "reserves": 5},
        ),
        ("regret", {"adversary": "ambush"}),
        ("price", {"file": "jumps", "rounds": 100}),
    ],
)
def test_flags_a_file_and_python_ask_for_the_same_runs(tmp_path, capsys, experiment, settings):
    flags = [word for key, each in settings.items() for word in (f"--{key}", str(each))][1:]
    assert main([experiment, *flags, "--json", "--out", str(tmp_path)]) == 0
    runs = len(capsys.readouterr().out.splitlines())
    lines = (f"settings.{key} = {json.dumps(each)}" for key, each in settings.items())
    text = "\n".join(["version = 1", f"experiment = '{experiment}'", *lines])
    (tmp_path / "sweep.toml").write_text(text)
    assert main(["sweep", str(tmp_path / "sweep.toml"), "--out", str(tmp_path)]) == 0
    assert f"{runs} runs in {tmp_path}, {runs} from before" in capsys.readouterr().err
    assert len(bidlab.sweep(experiment, **settings, out=tmp_path)) == runs
    assert len(list(tmp_path.glob("*/seed-*.json"))) == runs


def test_a_flag_loads_an_own_part_and_a_file_does_not(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_rules.py").write_text("import auctions\nsteep = auctions.Increment(9.0, 0.5)")
    head = "version = 1\nexperiment = 'auction'\nsettings.domain = 'blocks'\n"
    (tmp_path / "sweep.toml").write_text(head + "settings.price-rule = 'my_rules:steep'")
    assert main(["sweep", "sweep.toml"]) == 2
    assert "my_rules" not in sys.modules

    command = ["auction", "blocks", "--mechanism", "cca", "--json", "--price-rule"]
    assert main([*command, "my_rules:steep"]) == 0
    assert_is_the_auction(json.loads(capsys.readouterr().out), CCA(Increment(9.0, 0.5)))
    assert main([*command, "my_rules:gentle"]) == 2
    assert "cannot load my_rules:gentle" in capsys.readouterr().err
