"""However a shop reports its outcomes, the posted pricer learns the same."""

import copy
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _bidlab import storage
from multiscale import AuctionPricer, Bandit, PostedPricer
from multiscale.pricing import book
from multiscale.pricing.algorithms import BANDIT, FULL_INFORMATION, Problem, build
from multiscale.scenarios import BATCHES, SCENARIOS, SHOP, Nightly
from multiscale.state import FORMAT

STORED = Path(__file__).parents[1] / "stored"
VALUES = SCENARIOS["flat"].buyers(0).values.tolist()


def shop(**settings):
    return PostedPricer(**SHOP, **settings, seed=0)


@pytest.mark.parametrize("name", ["sales-last", "late-refusals", "late-sales", "lost-answers"])
def test_every_way_of_reporting_earns(name):
    assert BATCHES[name].play(0).share > 0.95


@settings(max_examples=8)
@given(st.integers(0, 1000), st.integers(0, 1))
def test_the_order_within_a_batch_and_a_look_change_no_offer(seed, features):
    def prices(shuffle):
        rng, order = np.random.default_rng(seed), np.random.default_rng(shuffle)
        pricer, due, seen = shop(features=features), [[] for _ in range(99)], []
        for night in range(15):
            for _ in range(40):
                row = [rng.normal()] if features else None
                offer, delay = pricer.offer(row), rng.choice([0, 0, 0, 1, 5, 60])
                seen.append(offer.price)
                due[night + delay].append((offer, rng.uniform(10, 50) >= offer.price))
            for place in order.permutation(len(due[night])):
                pricer.observe(*due[night][place])
                if shuffle and place == night == 7:
                    pricer.demand(features=row)
        return seen

    assert prices(0) == prices(1)


@pytest.mark.parametrize("habit", ["only sales", "refusals first"])
def test_refusals_may_never_come_or_be_corrected(habit):
    pricer, late = shop(), []
    for t, value in enumerate(VALUES):
        offer = pricer.offer()
        if habit == "refusals first":
            pricer.observe(offer, False)
        late += [offer.id] * (value >= offer.price)
        while t % 100 == 99 and late:
            pricer.observe(late.pop(), True)
    assert pricer.profit > 0.93 * 10.8 * len(VALUES)
    assert pricer.demand(26.99).mean == pytest.approx(0.64, abs=0.06)
    assert pricer.rounds == (len(VALUES) if habit == "refusals first" else pricer.sales)


def test_lost_answers_are_not_taken_for_refusals():
    trials = map(replace(SCENARIOS["flat"], reporting=Nightly(lost=0.2)).play, range(4))
    assert np.mean([it.pricer.demand(26.99).mean for it in trials]) == pytest.approx(0.64, abs=0.04)


def test_a_refusal_is_corrected_once_and_after_a_restart(monkeypatch):
    monkeypatch.setattr(book, "MAX_REFUSED", 8)
    pricer = shop()
    offers = [pricer.offer() for _ in range(20)]
    for offer in offers:
        pricer.observe(offer, False)
    pricer = PostedPricer.from_dict(pricer.to_dict())
    pricer.observe(offers[-8], True)
    assert (pricer.rounds, pricer.sales, pricer.revenue) == (20, 1, offers[-8].price)
    for offer, sold in [(-8, True), (-8, False), (-1, False), (0, True)]:
        with pytest.raises(ValueError, match="not open"):
            pricer.observe(offers[offer], sold)


@pytest.mark.parametrize("duplicate", [copy.copy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_foreign_or_lost_id_is_refused(duplicate):
    pricer, other = shop(), shop()
    first, foreign = pricer.offer(), other.offer()
    restored = duplicate(pricer)
    lost, new = pricer.offer(), restored.offer()
    assert (first.price, lost.price) == (foreign.price, new.price)
    for offer in foreign, lost, lost.id:
        with pytest.raises(ValueError, match="another pricer or after"):
            restored.observe(offer, True)
    restored.observe(first.id, True)
    assert restored.open_offers == [new]
    assert new.id < 2**53


def test_threads_share_a_pricer():
    pricer, interval = shop(), sys.getswitchinterval()

    def serve(values):
        paid = []
        for value in values:
            offer = pricer.offer()
            pricer.observe(offer, value >= offer.price)
            paid += [offer.price] * (value >= offer.price)
        return sum(paid)

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            revenue = sum(pool.map(serve, [VALUES[start::4] for start in range(4)]))
    finally:
        sys.setswitchinterval(interval)
    assert (pricer.rounds, pricer.open_offers) == (len(VALUES), [])
    assert pricer.revenue == pytest.approx(revenue)
    assert pricer.profit > 0.93 * 10.8 * len(VALUES)


@pytest.mark.parametrize("name", [*FULL_INFORMATION, *BANDIT])
def test_a_learners_state_is_strict_json(name):
    learner = build(name, {**FULL_INFORMATION, **BANDIT}, Problem(np.array([1.0, 5]), 0, 100))
    learner.run([[1, 0]] * 20)
    learner.choose()
    twin = type(learner).from_dict(json.loads(json.dumps(learner.to_dict(), allow_nan=False)))
    assert twin.to_dict() == learner.to_dict()
    assert (twin.run([[0, 5]] * 20) == learner.run([[0, 5]] * 20)).all()


def test_an_unknown_probability_is_not_zero():
    pricer = shop(algorithm="thompson")
    offer = pricer.offer()
    twin = PostedPricer.from_dict(json.loads(json.dumps(pricer.to_dict(), allow_nan=False)))
    assert np.isnan([offer.probability, twin.open_offers[0].probability]).all()
    twin.observe(offer, True)


def test_an_own_bandit_cannot_choose_the_last_price_as_minus_one():
    class Wrapping(Bandit):
        probabilities = learn = None

        def draw(self):
            return -1, 1.0

    for act in PostedPricer.offer, lambda pricer: pricer.run([1]):
        with pytest.raises(ValueError, match="chose action -1"):
            act(shop(algorithm=Wrapping))


@pytest.mark.parametrize("file", ["0.1.0/pricer", "0.2.0/pricer", "0.2.0/pricer-range"])
def test_an_old_pricer_keeps_its_counts_accounts_and_offers(file):
    old = storage.load(path := STORED / f"{file}.json", FORMAT, 1)["object"]
    state, tally = old["state"], old["state"]["learner"]["state"]["_tally"]["fields"]
    for pricer in PostedPricer.load(path), PostedPricer.from_dict(old):
        assert [pricer.rounds, pricer.sales, pricer.revenue] == [
            state[name] for name in ("rounds", "sales", "revenue")
        ]
        assert np.array_equal(pricer.open_offers, state["_ledger"]["state"]["open"])
        most = tally["offers"].argmax()
        curve = pricer.demand(pricer.prices[most])
        assert curve.mean == pytest.approx(tally["sales"][most] / tally["offers"][most], abs=0.06)
        for offer in pricer.open_offers:
            pricer.observe(offer.id, True)
        assert pricer.run([pricer.best_price] * 100).sales > 50


def test_an_old_auction_pricer_goes_on():
    pricer = AuctionPricer.load(STORED / "0.2.0" / "pricer-auction.json")
    assert pricer.rounds == 900
    assert pricer.run([100] * 10).sales == 10
