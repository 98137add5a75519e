"""The pysats adapter against a stand-in with the interface and the traps of pysats 0.2.2."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from auctions import CCA, Increment, ProfitMaxBids, sats, simulate
from auctions.values.pysats import from_pysats, load_pysats


class Model:
    """Like Java, it takes Python's own numbers only."""

    def __init__(self, domain, seed, isLegacyGSVM=False):
        self.truth = sats.load(domain, seed, legacy=isLegacyGSVM)
        self.isLegacy = isLegacyGSVM

    def get_model_name(self):
        return self.truth.domain.upper()

    def get_bidder_ids(self):
        return list(range(self.truth.market.n_bidders))

    def get_good_ids(self):
        return list(range(self.truth.market.n_items))

    def get_goods_of_interest(self, bidder_id):
        alone = self.truth.bidders[bidder_id].values(np.eye(self.truth.market.n_items))
        return np.flatnonzero(alone).tolist()

    def calculate_values(self, bidder_id, goods_vector_2D):
        assert all(type(count) is int for row in goods_vector_2D for count in row)
        return self.truth.bidders[bidder_id].values(goods_vector_2D).tolist()

    def get_best_bundles(
        self, bidder_id, price_vector, max_number_of_bundles, allow_negative=False
    ):
        assert all(type(price) is float for price in price_vector)
        bidder = self.truth.bidders[bidder_id]
        best = bidder.best_bundles(price_vector, max_number_of_bundles)
        return best[allow_negative | (bidder.values(best) >= best @ price_vector)].tolist()

    def get_efficient_allocation(self, display_output=False):
        optimum = self.truth.optimum()
        shares = {
            bidder: {"good_ids": np.flatnonzero(bundle).tolist(), "value": optimum.values[bidder]}
            for bidder, bundle in enumerate(optimum.allocation)
        }
        return shares, optimum.welfare


class GenericModel(Model):
    def get_best_bundles(self, bidder_id, price_vector, max_number_of_bundles):
        raise NotImplementedError


class GenericWrapper(Model):
    def get_model_name(self):
        raise NotImplementedError

    def get_capacities(self):
        return dict(enumerate(self.truth.market.capacities.tolist()))

    def get_efficient_allocation(self, display_output=False):
        shares, welfare = super().get_efficient_allocation()
        for bidder, bundle in enumerate(self.truth.optimum().allocation):
            shares[bidder]["good_count"] = bundle[bundle > 0].tolist()
        return shares, welfare


@pytest.mark.parametrize(
    "model",
    [Model("gsvm", 1), Model("gsvm", 1, True), Model("lsvm", 2), GenericWrapper("srvm", 3)],
)
def test_the_instance_answers_as_its_model_does(model):
    instance, truth = from_pysats(model), model.truth
    assert (instance.market.ceilings == truth.market.ceilings).all()
    assert (instance.market.max_units == truth.market.max_units).all()
    prices = np.full(truth.market.n_items, 12.0)
    for ours, theirs in zip(instance.bidders, truth.bidders, strict=True):
        assert (ours.demand(prices) == theirs.demand(prices)).all()
        best = ours.best_bundles(prices, 20)
        assert (best == theirs.best_bundles(prices, 20)).all()
        assert (ours.values(best) == theirs.values(best)).all()


@pytest.mark.parametrize("model", [Model("gsvm", 1), GenericWrapper("srvm", 3)])
def test_an_auction_ends_as_on_the_built_in_instance(model):
    mechanism = CCA(Increment(5.0, rate=0.3), clock_rounds=15, supplementary=ProfitMaxBids(5))
    adapted, direct = (simulate(mechanism, each, 0) for each in (from_pysats(model), model.truth))
    assert (adapted.allocation == direct.allocation).all()
    assert adapted.efficiency == direct.efficiency


def test_traps_become_messages():
    bidder = from_pysats(GenericModel("srvm", 1)).bidders[0]
    for query in (bidder.demand, lambda prices: bidder.best_bundles(prices, 3)):
        with pytest.raises(ValueError, match="no demand query in SRVM and MRVM"):
            query(1.0)
    with pytest.raises(ValueError, match="has 2 units"):
        bidder.value([2, 0, 0])


class JavaException(Exception):
    """As pyjnius raises it."""

    def __init__(self, classname, *stacktrace):
        super().__init__(f"JVM exception occurred: {classname}")
        self.classname, self.stacktrace = classname, stacktrace or None


@pytest.mark.parametrize(
    ("thrown", "kind", "message"),
    [
        (JavaException("java.lang.UnsatisfiedLinkError"), OSError, "CPLEX's native library"),
        (JavaException("MIPException", "no cplex in java.library.path"), OSError, "library path"),
        (JavaException("java.lang.NullPointerException"), ValueError, "sats.load .*NullPointer"),
        (KeyError("python"), KeyError, "python"),
    ],
)
def test_what_java_throws_becomes_advice(thrown, kind, message):
    def fail(*arguments):
        raise thrown

    model = GenericWrapper("srvm", 1)
    model.get_best_bundles = model.get_efficient_allocation = fail
    instance = from_pysats(model)
    for call in (instance.optimum, lambda: instance.bidders[0].demand(1.0)):
        with pytest.raises(kind, match=message):
            call()


def test_prices_beyond_what_sats_takes_are_refused():
    bidder = from_pysats(Model("gsvm", 1)).bidders[0]
    assert not bidder.demand(536_870_910).any()
    with pytest.raises(ValueError, match="up to 536,870,910, got 536,870,911"):
        bidder.demand(536_870_911)


def test_loading_names_each_missing_piece_in_turn(monkeypatch, tmp_path):
    factories = SimpleNamespace(create_gsvm=lambda seed, **options: Model("gsvm", seed, **options))
    package = SimpleNamespace(
        __file__=tmp_path / "pysats" / "__init__.py",
        PySats=SimpleNamespace(getInstance=lambda: factories),
    )
    monkeypatch.setenv("PYJNIUS_CLASSPATH", str(tmp_path))
    for module in ("pysats", "jnius_config", "jnius"):
        monkeypatch.setitem(sys.modules, module, None)
    steps = [
        ("--no-deps pysats", lambda: sys.modules.update(pysats=package)),
        ("jnius_config is not installed", lambda: sys.modules.update(jnius_config=object())),
        (r"sats\*.jar and cplex\*.jar in", (tmp_path / "sats-0.8.1.jar").touch),
        (r"needs cplex\*.jar in", (tmp_path / "cplex.jar").touch),
        ("needs Java", lambda: sys.modules.update(jnius=object())),
    ]
    for message, mend in steps:
        with pytest.raises((ModuleNotFoundError, OSError), match=message):
            load_pysats("gsvm", 1)
        mend()
    with pytest.raises(ValueError, match="unknown domain 'xor'; choose one of gsvm"):
        load_pysats("xor", 1)
    with pytest.raises(ValueError, match="seed from the clock"):
        load_pysats("gsvm", 0)
    assert load_pysats("GSVM", 1).market.limits
    assert not load_pysats("gsvm", 1, isLegacyGSVM=True).market.limits
