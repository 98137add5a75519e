import numpy as np
import pytest

from auctions import (
    BOCA,
    CCA,
    MLCA,
    MLCCA,
    MLHCA,
    Limit,
    Market,
    ProfitMaxBids,
    RandomSearch,
    simulate,
)
from auctions.values import AdditiveBidder, FunctionBidder, make_instance
from bridges import MultiScaleClock

MECHANISMS = {  # and the efficiency that each must reach on every market here
    "cca": (CCA(MultiScaleClock()), 0.5),
    "cca with profit-max bids": (CCA(MultiScaleClock(), supplementary=ProfitMaxBids()), 0.99),
    "ml-cca": (MLCCA(MultiScaleClock(), ml_rounds=10), 0.5),
    "mlhca": (MLHCA(MultiScaleClock()), 0.99),
    "mlca": (MLCA(value_rounds=28, random_rounds=12), 0.9),
    "boca": (BOCA(value_rounds=20, random_rounds=16), 0.8),
    "random": (RandomSearch(), 0.5),
}


def functions(capacities, values, **rules):
    market = Market(capacities, len(values), **rules)
    pairs = zip(market.bidders, values, strict=True)
    return make_instance([FunctionBidder(market, name, value) for name, value in pairs])


def three(*scales, **rules):
    """Complements, substitutes and a plain sum, on three items."""
    values = [
        lambda x: scales[0] * (x[0] + 6 * min(x[0], x[1]) + 2 * x[2]),
        lambda x: scales[1] * 5 * np.sqrt(x.sum()),
        lambda x: scales[2] * (2 * x[0] + 3 * x[1] + x[2]),
    ]
    return functions([2, 2, 1], values, **rules)


def five_hundred():
    market, rng = Market([500, 500], 3), np.random.default_rng(0)

    def marginals():
        return {item: np.sort(rng.uniform(1, 9, 400))[::-1].tolist() for item in market.items}

    return make_instance([AdditiveBidder(market, name, marginals()) for name in market.bidders])


MARKETS = {
    "one bidder": lambda: functions([2, 1], [lambda x: 3.0 * x.sum() ** 2]),
    "one item": lambda: functions([1], [lambda x, v=v: v * x[0] for v in (3.0, 8.0, 5.0)]),
    "a bidder who wants nothing": lambda: three(1, 0, 1),
    "a bidder who may win nothing": lambda: three(1, 1, 1, limits={"0": Limit(units=0)}),
    "all values zero": lambda: three(0, 0, 0),
    "equal bidders": lambda: functions([1, 2], [lambda x: 4.0 * x.sum()] * 3),
    "capacity 500": five_hundred,
    "fewer bundles than queries": lambda: functions([1, 1], [np.sum, lambda x: 2.5 * x.prod()]),
    "values near 1e-3": lambda: three(1e-3, 1e-3, 1e-3),
    "values near 1e11": lambda: three(1e11, 1e11, 1e11),
    "scales a millionfold apart": lambda: three(1e6, 1, 1, limits={"0": Limit(units=3)}),
    "reserves above all values": lambda: three(1, 1, 1, reserves=100),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("market", MARKETS)
@pytest.mark.parametrize("name", MECHANISMS)
def test_edge_markets_end_in_a_sound_outcome(name, market):
    instance, (mechanism, least) = MARKETS[market](), MECHANISMS[name]
    result = simulate(mechanism, instance, seed=0)
    assert (result.allocation.sum(axis=0) <= instance.market.capacities).all()
    for index, (bidder, bundle) in enumerate(zip(instance.bidders, result.allocation, strict=True)):
        instance.market.check_bundle(index, bundle)
        assert 0 <= result.payments[index] <= bidder.value(bundle) * (1 + 1e-12)
    assert result.efficiency >= least
