"""Ask and tell, saving and resuming."""

import json
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auctions import (
    CCA,
    MLCCA,
    MLHCA,
    BestBundlesQuery,
    DemandQuery,
    Increment,
    Limit,
    Market,
    ProfitMaxBids,
    Record,
    ValueQuery,
    answer,
    resume,
    sats,
    simulate,
)
from bridges import MultiScaleClock

SHORT = {"clock_rounds": 8, "ml_rounds": 3, "value_rounds": 6}
MARKET = Market([2, 1], ["ann", "bob"], items=["low", "high"], limits={"bob": Limit(units=2)})


def tell_truthfully(auction, instance, names=None):
    query, bidders = (
        auction.ask(),
        dict(zip(instance.market.bidders, instance.bidders, strict=True)),
    )
    auction.tell(
        {name: answer(query, name, bidders[name]) for name in names or auction.waiting_for}
    )


def text_of(auction, path):
    auction.save(path)
    return path.read_text()


@pytest.mark.parametrize(
    ("domain", "mechanism"),
    [
        ("mrvm", MLHCA(MultiScaleClock(), **SHORT)),
        ("lsvm", MLHCA(Increment(4.0, 0.3), **SHORT, block=4, payments="vcg-nearest")),
        ("srvm", MLCCA(MultiScaleClock(), clock_rounds=8, ml_rounds=3)),
        ("gsvm", CCA(Increment(np.full(18, 5.0)), clock_rounds=9, supplementary=ProfitMaxBids(5))),
    ],
)
def test_resuming_after_every_round_and_within_it_changes_nothing(tmp_path, domain, mechanism):
    instance, path = sats.load(domain, 3), tmp_path / "sale.json"
    auction = mechanism.start(instance.market, seed=5)
    while auction.ask() is not None:
        for names in (auction.waiting_for[:1], auction.waiting_for[1:]):
            if names:
                tell_truthfully(auction, instance, names)
                auction.save(path)
                auction = resume(path)
    unbroken = simulate(mechanism, instance, seed=5).auction
    assert text_of(auction, path) == text_of(unbroken, tmp_path / "unbroken.json")
    np.testing.assert_array_equal(Record.load(path).audit().payments, unbroken.outcome.payments)


def test_another_process_resumes_without_importing_the_bridges(tmp_path):
    instance, path = sats.load("srvm", 3), tmp_path / "sale.json"
    mechanism = CCA(MultiScaleClock(), clock_rounds=20)
    auction = mechanism.start(instance.market, seed=5)
    for _ in range(7):
        tell_truthfully(auction, instance)
    auction.save(path)
    script = "import auctions, sys; print(auctions.resume(sys.argv[1]).ask().prices.tolist())"
    printed = subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=True)
    assert json.loads(printed.stdout) == auction.ask().prices.tolist()


def test_a_kill_during_a_save_leaves_a_record_that_opens(tmp_path):
    instance, path = sats.load("mrvm", 1), tmp_path / "sale.json"
    auction = simulate(CCA(Increment(1e6)), instance, seed=0).auction
    auction.save(path)
    script = (
        "import auctions, sys\n"
        "auction = auctions.resume(sys.argv[1])\n"
        "while True: auction.save(sys.argv[1])"
    )
    for _ in range(3):
        drafts = set(tmp_path.glob(".*.tmp"))
        with subprocess.Popen([sys.executable, "-c", script, path]) as saver:
            deadline = time.monotonic() + 60
            while set(tmp_path.glob(".*.tmp")) == drafts and time.monotonic() < deadline:
                assert saver.poll() is None
            saver.send_signal(signal.SIGKILL)
        np.testing.assert_array_equal(resume(path).outcome.payments, auction.outcome.payments)


def test_the_number_of_threads_changes_nothing(tmp_path):
    mechanism, instance = MLHCA(MultiScaleClock(), **SHORT), sats.load("mrvm", 2)
    one, three = (simulate(mechanism, instance, 1, threads=n).auction for n in (1, 3))
    assert text_of(one, tmp_path / "one.json") == text_of(three, tmp_path / "three.json")


@dataclass(frozen=True)
class Counting:
    fails_at: int = -1

    def start(self, market, rounds, rng):
        return {"prices": np.zeros(market.n_items)}

    def next_prices(self, state, clock):
        state["prices"] += 1
        return np.nan if clock.round == self.fails_at else state["prices"]


EVERYTHING = {"ann": [2, 1], "bob": {"low": 2}}


def test_a_rule_of_ones_own_is_passed_again_and_a_failing_one_loses_nothing(tmp_path):
    auction, path = CCA(Counting(fails_at=1)).start(MARKET, seed=0), tmp_path / "sale.json"
    auction.ask()
    auction.tell(EVERYTHING)
    with pytest.raises(ValueError, match="prices of Counting in round 2"):
        auction.ask()
    auction.save(path)
    with pytest.raises(ValueError, match="your own Counting; pass it again as price_rule="):
        resume(path)
    assert resume(path, price_rule=Counting()).ask().prices.tolist() == [2, 2]
    assert Record.load(path).audit().welfare == 3


@pytest.mark.parametrize(
    ("bundle", "message"),
    [
        ([3, 0], "'bob' has 3 units of item 'low', but may have at most 2"),
        ([2, 1], "'bob' has 3 units, but may have at most 2"),
        ([-1, 0], "'bob' must hold whole numbers"),
        ([np.nan, 0], "'bob' must hold whole numbers"),
        ([0.5, 0], "'bob' must hold whole numbers"),
        ([1], "'bob' has 1 entries for 2 items"),
        ({"mid": 1}, "'bob' has an unknown item 'mid'"),
        ("all", "'bob' must be numbers"),
        (None, "'bob' must be a flat list"),
    ],
)
def test_an_impossible_demand_is_refused_and_can_be_given_again(tmp_path, bundle, message):
    auction = CCA(Counting()).start(MARKET, seed=0)
    query, before = auction.ask(), text_of(auction, tmp_path / "sale.json")
    with pytest.raises(ValueError, match=message):
        auction.tell({"ann": [2, 1], "bob": bundle})
    assert text_of(auction, tmp_path / "sale.json") == before
    assert auction.ask() is query
    auction.tell(EVERYTHING)
    assert auction.ask() is not query


@pytest.mark.parametrize("values", [[np.nan], [-1], [np.inf], [1, 2], [], ["much"]])
def test_an_impossible_value_is_refused(values):
    auction = CCA(Counting(), stop_when_cleared=True).start(MARKET, seed=0)
    auction.ask()
    auction.tell({"ann": [0, 1], "bob": [2, 0]})
    assert isinstance(auction.ask(), ValueQuery)
    with pytest.raises(ValueError, match="'bob'"):
        auction.tell({"ann": [3], "bob": values})
    assert auction.waiting_for == ["ann", "bob"]


def test_telling_out_of_turn_is_refused():
    auction = CCA(Counting(), clock_rounds=1).start(MARKET, seed=0)
    with pytest.raises(ValueError, match="call ask"):
        auction.tell(EVERYTHING)
    auction.ask()
    with pytest.raises(ValueError, match="unknown bidder 'cy'"):
        auction.tell({"cy": [0, 0]})
    auction.tell({"ann": [2, 1]})
    with pytest.raises(ValueError, match="'ann' has already answered"):
        auction.tell(EVERYTHING)
    with pytest.raises(ValueError, match="still waits for bob"):
        _ = auction.outcome
    auction.tell({"bob": [2, 0]})
    assert auction.ask() is None
    with pytest.raises(ValueError, match="is over"):
        auction.push("ann", [1, 0], 5)


def test_a_pushed_bid_competes_and_cannot_be_lowered(tmp_path):
    auction = CCA(Counting(), clock_rounds=1).start(MARKET, seed=0)
    auction.ask()
    auction.push("bob", {"high": 1}, 50)
    with pytest.raises(ValueError, match="'bob' has already bid 50"):
        auction.push("bob", [0, 1], 40)
    auction.tell(EVERYTHING)
    auction.save(tmp_path / "sale.json")
    outcome = resume(tmp_path / "sale.json", price_rule=Counting()).outcome
    assert (outcome.allocation.tolist(), outcome.payments.tolist()) == ([[0, 0], [0, 1]], [0, 3])


@pytest.mark.parametrize("keep_bids", [False, True])
@pytest.mark.parametrize("after", [0, 7, 9, 13])
def test_a_bidder_may_drop_out_at_any_time(tmp_path, after, keep_bids):
    instance = sats.load("lsvm", 1)
    auction, leaver = MLHCA(Increment(3.0, 0.2), **SHORT).start(instance.market, 0), 0
    for _ in range(after):
        tell_truthfully(auction, instance)
    auction.ask()
    auction.withdraw(instance.market.bidders[leaver], keep_bids=keep_bids)
    while auction.ask() is not None:
        assert instance.market.bidders[leaver] not in auction.waiting_for
        tell_truthfully(auction, instance)
    assert (leaver in auction.reports.bids().bidders) == (keep_bids and after > 0)
    auction.save(tmp_path / "sale.json")
    assert Record.load(tmp_path / "sale.json").audit().welfare == auction.outcome.welfare > 0


def test_an_auction_that_everybody_leaves_sells_nothing():
    auction = MLHCA(MultiScaleClock()).start(MARKET, seed=0)
    auction.ask()
    for name in MARKET.bidders:
        auction.withdraw(name)
    assert not auction.outcome.allocation.any()


@pytest.mark.filterwarnings("ignore:the allocation may be poor")
@given(st.integers(0, 10**6), st.sampled_from(["vcg", "vcg-nearest", "pay-as-bid"]))
def test_nonsense_answers_never_crash_and_nobody_pays_above_her_bid(seed, payments):
    rng = np.random.default_rng(seed)
    market = Market(rng.integers(1, 4, size=3), 3, reserves=rng.choice([0, 0.5]))
    rounds = {"clock_rounds": 4, "ml_rounds": 1, "value_rounds": 3}
    mechanism = MLHCA(
        MultiScaleClock(), **rounds, payments=payments, supplementary=ProfitMaxBids(2)
    )
    auction = mechanism.start(market, seed)

    def nonsense(query, name):
        if isinstance(query, DemandQuery):
            return rng.integers(0, market.capacities + 1)
        if isinstance(query, BestBundlesQuery):
            return [(rng.integers(0, market.capacities + 1), rng.random())]
        size = len(query.bundles[name])
        return 10.0 ** rng.uniform(-6, 12, size) * rng.integers(0, 2, size)

    while (query := auction.ask()) is not None:
        auction.tell({name: nonsense(query, name) for name in auction.waiting_for})
    outcome = auction.outcome
    assert (outcome.allocation.sum(axis=0) <= market.capacities).all()
    assert (outcome.payments >= 0).all()
    assert (outcome.payments <= outcome.values).all()
