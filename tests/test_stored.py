"""What each release stored still opens. The files in `stored/` were written by that release."""

from pathlib import Path

import pytest

import bidlab
from auctions import Record, answer, resume
from bidlab.files import read_instance
from bidlab.runs.sweep_file import read_plan
from multiscale import MSMW, PostedPricer

FIRST = Path(__file__).parent / "stored" / "0.1.0"


@pytest.mark.parametrize(("name", "events"), [("mlhca", 8), ("mlca", 3)])
def test_an_open_auction_goes_on(name, events):
    instance, auction = read_instance(FIRST / "market.toml"), resume(FIRST / f"auction-{name}.json")
    assert (len(auction.events), auction.waiting_for) == (events, ["bob", "cy"])
    bidders = dict(zip(instance.market.bidders, instance.bidders, strict=True))
    while (query := auction.ask()) is not None:
        auction.tell({each: answer(query, each, bidders[each]) for each in auction.waiting_for})
    assert auction.outcome.welfare > 0
    assert (auction.outcome.allocation.sum(axis=0) <= [2, 3]).all()


def test_a_finished_auction_passes_its_audit():
    record = Record.load(FIRST / "auction-finished.json")
    assert record.audit().revenue == pytest.approx(record.outcome.revenue)


def test_learners_and_pricers_go_on():
    pricer = PostedPricer.load(FIRST / "pricer.json")
    assert (pricer.revenue, len(pricer.open_offers)) == (280, 1)
    assert pricer.run([12] * 50).revenue >= 400  # the best price earns 500
    expected = [0.53159655, 0.37029408, 0.09810937]
    assert MSMW.load(FIRST / "learner.json").probabilities == pytest.approx(expected)


def test_sweeps_and_their_runs_are_read(tmp_path):
    assert len(read_plan(FIRST / "sweep.toml")) == 4
    counts = bidlab.load(FIRST / "runs").groupby("experiment").size().to_dict()
    assert counts == {"auction": 4, "price": 1, "regret": 1}
    assert "SRVM, reserves 5" in bidlab.report(FIRST / "runs", tmp_path).page.read_text("utf-8")
