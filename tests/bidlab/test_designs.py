"""The flags that choose a mechanism, its optimisers and its activity rules."""

import json

import pytest

from auctions import GARP, Enumeration, ExactTraining, FinalCap, Milp, TimeLimitWarning, sats
from bidlab.auction.design import build_mechanism
from bidlab.auction.settings import Settings
from bidlab.cli import main


@pytest.mark.parametrize("mechanism", ["mlca", "random"])
def test_a_mechanism_without_a_clock(mechanism, capsys):
    assert main(f"auction srvm --mechanism {mechanism} --value-rounds 12 --json".split()) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["demand_queries"], record["value_queries"]) == (0, 12)
    assert (record["mechanism"], record["price_rule"]) == (mechanism, None)


@pytest.mark.parametrize(
    "flags",
    [
        "mlca --price-rule multiscale",
        "boca --start-price 1",
        "mlca --clock-rounds 3",
        "mlca --no-bridge-bid",
        "boca --training-optimiser milp",
        "mlca --activity-rules garp",
        "mlca --supplementary raised",
        "random --optimiser milp",
        "random --no-groups",
        "mlhca --random-rounds 5",
    ],
)
def test_a_slot_that_the_mechanism_lacks_is_refused(flags, capsys):
    assert main(f"auction srvm --mechanism {flags}".split()) == 2
    assert "{} has no use for {}".format(*flags.split()) in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--time-limit 5", "search has no use for --time-limit"),
        ("--activity-rules garp+gap", "'gap'"),
    ],
)
def test_other_refusals(flags, cause, capsys):
    assert main(f"auction srvm {flags}".split()) == 2
    assert cause in capsys.readouterr().err


def test_optimisers_and_rules_reach_the_mechanism():
    flags = {"optimiser": "milp", "time_limit": 5, "training_optimiser": "enumeration"}
    design = Settings("srvm", preset="paper", activity_rules="garp+final-cap", **flags)
    mechanism = build_mechanism(design, sats.load("srvm", seed=1))
    assert mechanism.optimiser == Milp(5)
    assert mechanism.activity_rules == (GARP(), FinalCap())
    for learner in (mechanism.learner, mechanism.value_learner):
        assert isinstance(learner, ExactTraining)
        assert (learner.optimiser, learner.segments) == (Enumeration(), 1)


def test_a_time_limit_reaches_the_user():
    flags = "--mechanism mlca --value-rounds 2 --optimiser milp --time-limit 1e-6 --json"
    with pytest.warns(TimeLimitWarning):
        assert main(f"auction srvm {flags}".split()) == 0
