import pytest

from auctions import Market
from auctions.values import AdditiveBidder, make_instance


@pytest.fixture(scope="session")
def additive():
    """Build an instance from capacities and each bidder's values for the items."""

    def build(capacities, values, reserves=0.0):
        market = Market(capacities, len(values), reserves=reserves)
        rows = zip(market.bidders, values, strict=True)
        return make_instance(AdditiveBidder(market, name, row) for name, row in rows)

    return build
