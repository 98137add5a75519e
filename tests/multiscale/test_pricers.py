import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from multiscale import (
    MSMW,
    AuctionPricer,
    Menu,
    PostedPricer,
    best_fixed_price,
    convergence_rounds,
    online_to_offline,
    values,
)
from multiscale.pricing.algorithms import FULL_INFORMATION, POSTED

EVERY = [(PostedPricer, name) for name in POSTED] + [(AuctionPricer, n) for n in FULL_INFORMATION]


def lognormal(rounds, seed=0):
    return values.lognormal(rounds, np.random.default_rng(seed))


def answer(pricer, offer, value):
    pricer.observe(offer, value >= offer.price if isinstance(pricer, PostedPricer) else value)


def share(kind, stream, rounds, seeds, high=1e6, **options):
    earned = best = 0
    for seed in range(seeds):
        buyers = stream(rounds, np.random.default_rng([7, seed]))
        pricer = kind(1, high, seed=seed, **options)
        earned += pricer.run(buyers).revenue
        best += best_fixed_price(buyers, prices=pricer.prices).revenue
    return earned / best


@pytest.mark.parametrize(("kind", "name"), EVERY)
def test_run_is_offers_one_by_one(kind, name):
    batch, single = (kind(1, 1e3, cost=0.5, algorithm=name, horizon=900, seed=3) for _ in range(2))
    buyers = lognormal(900) * np.repeat([1, 20, 1], 300)
    sales = batch.run(buyers, trace=True)
    for value, price in zip(buyers, sales.prices, strict=True):
        offer = single.offer()
        assert offer.price == price
        answer(single, offer, value)
    np.testing.assert_equal(batch.learner.to_dict(), single.learner.to_dict())
    assert (sales.sold == (buyers >= sales.prices)).all()
    assert single.profit == pytest.approx((sales.prices - 0.5) @ sales.sold) == sales.profit
    assert single.market_share == sales.sold.mean() == batch.market_share
    assert single.offer()[1:3] == batch.offer()[1:3]


@pytest.mark.parametrize(
    ("rounds", "seeds", "target"),
    [(1e3, 40, 0.9), (1e4, 10, 0.96), (1e5, 2, 0.985), (1e6, 1, 0.99)],
)
def test_the_posted_default_on_lognormal_values(rounds, seeds, target):
    earned = share(PostedPricer, values.lognormal, int(rounds), seeds)
    assert earned >= target
    assert share(PostedPricer, values.lognormal, int(rounds), seeds, high=1e9) >= earned - 0.02


def test_the_posted_default_finds_rare_high_values():
    assert share(PostedPricer, values.two_point, 10_000, 30) >= 0.75


@pytest.mark.parametrize("block", [300, 3000])
@pytest.mark.parametrize("factor", [10, 100])
def test_the_posted_default_follows_jumps_of_scale(block, factor):
    def stream(rounds, rng):
        return values.jumps(rounds, rng, block, factor)

    assert share(PostedPricer, stream, 6 * block, 6) >= 0.8


@pytest.mark.parametrize("name", ["ebay_bids", "ipinyou_2997"])
@pytest.mark.parametrize("bounds", [(1, 1e6), (None, None)])
def test_the_posted_default_on_real_bids(shared, name, bounds):
    bids = np.loadtxt(shared / "values" / f"{name}.csv", delimiter=",", skiprows=1, usecols=-1)
    earned = np.mean([PostedPricer(*bounds, seed=seed).run(bids).revenue for seed in range(2)])
    best = best_fixed_price(bids)
    assert best.revenue == pytest.approx(407_414.15 if name == "ebay_bids" else 3_009_762)
    assert earned >= 0.9 * best.revenue


def test_the_auction_default_on_lognormal_values():
    assert share(AuctionPricer, values.lognormal, 10_000, 20) >= 0.99


def test_the_auction_guard_switches_both_ways_in_the_leader_trap():
    assert share(AuctionPricer, values.leader_trap, 10_000, 1, 1e5, algorithm="leader") < 0.2
    assert share(AuctionPricer, values.leader_trap, 10_000, 3, 1e5) >= 0.95
    pricer = AuctionPricer(1, 1e5, seed=0)
    pricer.run(values.leader_trap(10_000, None))
    guarded = pricer.learner.guarded_rounds
    assert 5000 < guarded < 10_000
    pricer.run(np.full(20_000, 90.0))
    assert pricer.learner.guarded_rounds < guarded + 5000


@pytest.mark.parametrize(
    ("kind", "name", "least"),
    [
        (PostedPricer, "guarded-demand", 0.93),
        (PostedPricer, "bandit-msmw", 0.3),
        (AuctionPricer, "guarded-leader", 0.99),
        (AuctionPricer, "msmw", 0.85),
    ],
)
def test_no_upper_bound_is_needed(kind, name, least):
    assert share(kind, values.lognormal, 50_000, 2, None, algorithm=name, horizon=50_000) > least


def test_the_unbounded_auction_has_the_papers_bound():
    pricer = AuctionPricer(1, algorithm="msmw", epsilon=0.1, seed=0)
    c, buyers = pricer.prices, 1e6 * lognormal(4000)
    prior = (1 - 1.1**-2) / c**2
    assert pricer.learner.prior == pytest.approx(prior, rel=1e-9, abs=0)
    rewards = pricer.rewards(buyers)
    regret = rewards.sum(axis=0) - pricer.learner.run(rewards).sum()
    assert (regret <= 0.1 * rewards.sum(axis=0) + 30 * c * np.log(30 / prior)).all()


@pytest.mark.parametrize("kind", [PostedPricer, AuctionPricer])
@pytest.mark.parametrize("menu", [[4.99, 19.99, 79, 199, 999], np.arange(1, 3000) / 10])
def test_any_menu_and_a_cost(kind, menu):
    buyers, pricer = lognormal(50_000), kind(prices=menu, cost=30, seed=0)
    sales = pricer.run(buyers, trace=True)
    assert np.isin(sales.prices, menu).all()
    assert sales.prices.min() > 30
    assert sales.profit > 0.9 * best_fixed_price(buyers, prices=menu, cost=30).profit


@pytest.mark.parametrize("order", ["shuffled", "sales first", "a third lost"])
def test_feedback_in_batches(order):
    rng, pricer, earned = np.random.default_rng(0), PostedPricer(1, 1e6, seed=0), 0
    buyers = lognormal(40_000)
    for batch in buyers.reshape(-1, 100):
        pairs = [(offer := pricer.offer(), value >= offer.price) for value in batch]
        earned += sum(offer.price for offer, sold in pairs if sold)
        if order == "shuffled":
            rng.shuffle(pairs)
        elif order == "sales first":
            pairs.sort(key=lambda pair: not pair[1])
        else:
            pairs = [pair for pair in pairs if rng.random() > 1 / 3]
        for offer, sold in pairs:
            pricer.observe(offer.id, sold)
    assert earned > 0.85 * best_fixed_price(buyers).revenue
    assert len(pricer.open_offers) == buyers.size - pricer.rounds


@pytest.mark.parametrize("kind", [PostedPricer, AuctionPricer])
def test_open_offers_survive_a_restart_and_bad_answers(kind, tmp_path):
    pricer = kind(1, 1e4, seed=0)
    pricer.run(lognormal(500))
    first, second = pricer.offer(), pricer.offer()
    answer(pricer, second, 25.0)
    pricer.save(tmp_path / "shop.json")
    resumed = kind.load(tmp_path / "shop.json")
    assert resumed.open_offers == [first]
    for offer, feedback in [
        (second, 0),
        (first, np.nan),
        (first, -1),
        (first, "no"),
        (first, None),
    ]:
        with pytest.raises(ValueError, match=r"not open|sold must|value"):
            resumed.observe(offer, feedback)
    with pytest.raises(ValueError, match=r"values\[40000\] is nan"):
        resumed.run([*lognormal(40_000), np.nan])
    np.testing.assert_equal(resumed.to_dict(), pricer.to_dict())
    for each in pricer, resumed:
        answer(each, first, 1e3)
    assert resumed.run(lognormal(2000, 1)) == pricer.run(lognormal(2000, 1))


def test_a_changed_or_foreign_file_is_refused(tmp_path):
    path = tmp_path / "shop.json"
    PostedPricer(1, 10).save(path)
    with pytest.raises(ValueError, match="expected the state of a AuctionPricer"):
        AuctionPricer.load(path)
    document = json.loads(path.read_text())
    document["object"]["state"]["revenue"] = 5.0
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match="changed or damaged"):
        PostedPricer.load(path)


@pytest.mark.parametrize("logged", [[9.99, 14.99, 24.99, 39.99, 79.99, 199], np.arange(3, 300)])
def test_a_log_gives_a_head_start(logged):
    rng, cold, warm = np.random.default_rng(0), 0, 0
    for seed in range(30):
        prices = rng.choice(logged, 5000)
        pricer = PostedPricer(seed=seed)
        pricer.warm_start(prices, lognormal(5000, seed) >= prices)
        assert pricer.rounds == pricer.revenue == 0
        warm += pricer.run(lognormal(200, 100 + seed)).revenue
        cold += PostedPricer(seed=seed).run(lognormal(200, 100 + seed)).revenue
    assert warm > 1.08 * cold


def test_a_log_between_two_prices_does_not_mislead_for_long():
    pricer = PostedPricer(prices=[5, 20], seed=0)
    pricer.warm_start([9.99] * 100_000, [True] * 100_000)
    assert pricer.run([10] * 2000).revenue > 0.9 * 5 * 2000


@pytest.mark.parametrize("kind", [PostedPricer, AuctionPricer])
def test_memory_does_not_grow_with_the_rounds(kind):
    pricer, buyers = kind(1, 1e6, seed=0), lognormal(2_000_000)
    pricer.run(buyers[:10])
    tracemalloc.start()
    pricer.run(buyers)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_900_000  # less than a byte a round


@given(st.lists(st.integers(0, 8), min_size=1), st.integers(0, 4), st.sampled_from([0, 0.25, 1]))
def test_best_fixed_price_matches_trying_every_price(buyers, cost, delta):
    sold = {price: sum(value >= price for value in buyers) for price in range(10)}
    best = max((price - cost) * n for price, n in sold.items() if n >= delta * len(buyers))
    assert best_fixed_price(buyers, cost=cost, delta=delta).profit == best


@pytest.mark.parametrize(
    ("kind", "name", "epsilon", "feedback"),
    [(AuctionPricer, "msmw", 0.1, "values"), (PostedPricer, "bandit-msmw", 0.05, "sales")],
)
def test_the_guarded_benchmark_is_reached_at_the_stated_rate(kind, name, epsilon, feedback):
    pricer = kind(1, 100, algorithm=name, epsilon=epsilon, seed=0)
    buyers = lognormal(convergence_rounds(pricer.prices.size, 0.1, 0.3, feedback))
    assert pricer.run(buyers).revenue >= 0.7 * best_fixed_price(buyers, delta=0.3).revenue


def test_online_to_offline_earns_the_learners_mean():
    pricer, samples = AuctionPricer(1, 1e3, algorithm="msmw", epsilon=0.1), lognormal(30_000)
    mean = MSMW(pricer.prices, epsilon=0.1).run(pricer.rewards(samples)).mean()
    fresh = pricer.rewards(lognormal(100_000, 1)).mean(axis=0)
    assert online_to_offline(pricer, samples) @ fresh == pytest.approx(mean, rel=0.03)


def test_the_grid_keeps_both_ends():
    assert Menu(1, 1000, ratio=10).prices.tolist() == [1, 10, 100, 1000]
    assert Menu(5, 5).prices.tolist() == [5]
    assert Menu(high=101, cost=100, ratio=10).prices == pytest.approx([100.01, 100.1, 101])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"low": 5, "high": 2}, "above high"),
        ({"low": 0}, "low is 0"),
        ({"high": np.nan}, "high is nan"),
        ({"high": 5, "cost": 5}, "not above the cost"),
        ({"prices": [1, 2], "cost": 3}, "no price is above the cost"),
        ({"prices": [1], "low": 1}, "either"),
        ({"ratio": 1.0000001}, "at most 100,000 prices"),
        ({"algorithm": "msmw"}, "unknown algorithm"),
        ({"algorithm": "exp3", "horizon": 9}, "needs an upper bound"),
        ({"algorithm": "bandit-msmw"}, "bandit-msmw: give exactly one of epsilon, horizon"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        PostedPricer(**options)


def test_the_import_is_light():
    heavy = "{'torch', 'matplotlib', 'scipy.optimize', 'highspy'}"
    code = f"import sys, multiscale; assert not {heavy} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_own_learner_is_given_the_prior_of_an_unbounded_range():
    buyers = values.lognormal(300, np.random.default_rng(0))
    named, own = (AuctionPricer(1, algorithm=it, horizon=300, seed=0) for it in ("msmw", MSMW))
    assert np.array_equal(*(it.run(buyers, trace=True).prices for it in (named, own)))
