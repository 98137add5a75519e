"""Auctions that older releases saved in mid-clock go on from the prices that they had reached."""

from pathlib import Path

import numpy as np
import pytest

from auctions import answer, resume
from bidlab.files import read_instance

STORED = Path(__file__).parents[1] / "stored" / "0.2.0"


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "name", ["clock-search", "clock-learners", "clock-ascending", "clock-bandit", "clock-plain"]
)
def test_an_old_clock_goes_on_from_its_last_prices(name, tmp_path):
    auction, instance = (
        resume(STORED / f"auction-{name}.json"),
        read_instance(STORED / "market.toml"),
    )
    bidders = dict(zip(instance.market.bidders, instance.bidders, strict=True))
    saved = len(auction.reports.prices)
    while (query := auction.ask()) is not None:
        auction.tell({each: answer(query, each, bidders[each]) for each in auction.waiting_for})
        auction.save(tmp_path / "sale.json")
        auction = resume(tmp_path / "sale.json")
    prices = auction.reports.prices
    assert len(prices) > saved + 1
    if name != "clock-bandit":  # whose pricers explore as before
        assert prices[saved + 1] == pytest.approx(prices[saved], rel=0.3, abs=0.01)
    if name == "clock-ascending":
        assert (np.diff(prices, axis=0) >= 0).all()
    # This market has no clearing prices. A new clock settles here too.
    assert np.median(prices[-3:], axis=0) == pytest.approx([15, 6], rel=0.5)
