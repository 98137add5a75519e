"""A record cannot be changed or overwritten unnoticed, and those of earlier releases open."""

import json
import os
import stat
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from auctions import (
    CCA,
    BridgeBid,
    Composed,
    DemandRounds,
    Increment,
    Market,
    Mechanism,
    Record,
    ValueRounds,
    answer,
    resume,
    sats,
    simulate,
)
from bidlab.files import read_instance

STORED = Path(__file__).parents[1] / "stored"
MARKET = Market([2, 1], ["ann", "bob", "cy"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sale.json"


@pytest.fixture
def opened(path):
    auction = CCA(Increment(1.0)).start(MARKET, seed=0)
    auction.ask()
    auction.save(path)
    return auction


@pytest.fixture(scope="module")
def finished():
    return simulate(CCA(Increment(5.0), clock_rounds=12), sats.load("gsvm", 1), seed=0).auction


def edit(path, change):
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


def test_a_stale_save_is_refused_and_loses_nothing(opened, path):
    first, second = resume(path), resume(path)
    first.tell({"ann": [2, 1]})
    first.save(path)
    for stale in (second, opened):
        stale.tell({"bob": [1, 0]})
        with pytest.raises(ValueError, match="has changed since this auction"):
            stale.save(path)
    assert resume(path).waiting_for == ["bob", "cy"]


def test_processes_that_race_keep_every_bid_that_they_saved(opened, path):
    script = (
        "import auctions, sys\n"
        "for value in range(1, 21):\n"
        "    while True:\n"
        "        auction = auctions.resume(sys.argv[1])\n"
        "        auction.push(sys.argv[2], [1, 0], value)\n"
        "        try: auction.save(sys.argv[1]); break\n"
        "        except ValueError: pass\n"
    )
    racers = [subprocess.Popen([sys.executable, "-c", script, path, n]) for n in ("ann", "bob")]
    assert [each.wait() for each in racers] == [0, 0]
    assert len(Record.load(path).events) == 40


@pytest.mark.skipif(os.name != "posix", reason="modes and links are POSIX's")
def test_a_new_record_is_private_and_an_old_one_keeps_its_mode_and_link(opened, path):
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.chmod(0o640)
    link = path.with_name("link.json")
    link.symlink_to(path)
    opened.tell({"ann": [2, 1]})
    opened.save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert resume(path).waiting_for == ["bob", "cy"]


def test_saving_into_a_missing_folder_names_the_file(opened, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"slip.sale\.json"):
        opened.save(tmp_path / "slip" / "sale.json")
    assert not (tmp_path / "slip").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r["events"][3]["prices"].reverse(), "changed .* in event 4"),
        (lambda r: r["events"].pop(2), "changed .* in event 3"),
        (lambda r: r["events"].pop(), "changed .* in its last events"),
        (lambda r: r["outcome"]["payments"].reverse(), "changed .* its outcome"),
        (lambda r: r["outcome"]["winning_bids"].pop(), "changed .* its outcome"),
        (lambda r: r.update(seed=1), "changed .* seed"),
        (lambda r: r["terms"].update(payments="pay-as-bid"), "changed .* terms"),
        (lambda r: r["mechanism"].pop("part"), "changed .* its settings"),
        (lambda r: r["progress"].update(phase=0), "changed .* or state"),
        (lambda r: r.update(version=1, seed=1), "changed"),
        (lambda r: r.update(version=3), "upgrade bidlab"),
        (lambda r: r.update(format="other"), "not a bidlab-auction file"),
        (lambda r: r.pop("progress"), "'progress' is missing"),
        (lambda r: r["events"][0]["answers"].update(cy=[1]), "event 1: unknown bidder 'cy'"),
    ],
)
def test_any_edit_is_refused_with_its_place(finished, path, change, message):
    finished.save(path)
    edit(path, change)
    with pytest.raises(ValueError, match=message):
        resume(path)


@pytest.mark.parametrize(
    ("key", "forge"),
    [
        ("payments", lambda x: x + 0.01),
        ("values", lambda x: x * 2),
        ("allocation", lambda x: x[::-1]),
        ("winning_bids", lambda x: x[1:]),
        ("winning_bids", lambda x: np.append(x, x[0])),
        ("winning_bids", lambda x: x + 1000),
    ],
)
def test_a_forged_outcome_with_fresh_digests_is_found(finished, path, key, forge):
    finished.save(path)
    record = Record.load(path)
    outcome = replace(record.outcome, **{key: forge(getattr(record.outcome, key))})
    replace(record, outcome=outcome).save(path)
    for check in (lambda: Record.load(path).audit(), lambda: resume(path)):
        with pytest.raises(ValueError, match=f"{key.replace('_', ' ')} cannot be derived"):
            check()


def test_a_published_digest_exposes_a_rewritten_history(opened, path):
    opened.tell({"ann": [2, 1], "bob": [2, 1], "cy": [0, 0]})
    published = opened.digest
    opened.push("cy", [1, 0], 3)
    opened.save(path)
    record = Record.load(path)
    assert record.digest == opened.digest == resume(path).digest != published
    assert record.audit(digest=published).welfare == 3
    replace(record, events=record.events[1:]).save(path)
    with pytest.raises(ValueError, match="does not lead to the digest"):
        Record.load(path).audit(digest=published)


def test_a_correction_replaces_an_answer_and_the_record_keeps_both(opened, path):
    opened.tell({"ann": [2, 1]})
    with pytest.raises(ValueError, match="may have at most 2"):
        opened.correct("ann", [3, 0])
    with pytest.raises(ValueError, match="'bob' has no answer"):
        opened.correct("bob", [1, 0])
    opened.correct("ann", [1, 0])
    opened.save(path)
    auction = resume(path)
    auction.tell({"bob": [2, 1], "cy": [0, 0]})
    with pytest.raises(ValueError, match="no answer in a round that is still open"):
        auction.correct("ann", [2, 1])
    auction.save(path)
    [event] = Record.load(path).events
    assert event.answers["ann"].tolist() == auction.reports.demands[0, 0].tolist() == [1, 0]
    assert [(name, bundle.tolist()) for name, bundle in event.retracted] == [("ann", [2, 1])]


class Flat:
    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        return 1.0


@dataclass(frozen=True)
class OneRound(Mechanism):
    def phases(self):
        return [DemandRounds(Flat(), 1)]


@pytest.mark.parametrize(
    ("mechanism", "own"),
    [
        (OneRound(payments="pay-as-bid"), {"mechanism": OneRound(payments="pay-as-bid")}),
        (Composed([DemandRounds(Flat(), 2), BridgeBid(), ValueRounds(2)]), {"rule": Flat()}),
    ],
)
def test_mechanisms_of_ones_own_are_audited_and_resumed(path, mechanism, own):
    result = simulate(mechanism, sats.load("srvm", 1), seed=0)
    result.auction.save(path)
    assert Record.load(path).audit().revenue == resume(path, **own).outcome.revenue > 0


@pytest.mark.parametrize("stored", sorted(STORED.glob("*/auction-*.json")), ids=str)
def test_a_record_of_version_1_opens_whole_and_goes_on(stored, path):
    written, auction = json.loads(stored.read_text()), resume(stored)
    auction.save(path)
    saved = json.loads(path.read_text())
    assert [{k: v for k, v in e.items() if k != "digest"} for e in saved["events"]] == written[
        "events"
    ]
    assert (saved["open"], saved["outcome"]) == (written["open"], written["outcome"])
    auction, instance = resume(path), read_instance(stored.with_name("market.toml"))
    assert (auction.reports.binding, auction.mechanism.stop_when_cleared) == (False, True)
    if auction.market == instance.market:
        bidders = dict(zip(instance.market.bidders, instance.bidders, strict=True))
        while (query := auction.ask()) is not None:
            auction.tell({each: answer(query, each, bidders[each]) for each in auction.waiting_for})
        assert auction.outcome.welfare > 0


def test_an_old_auction_that_had_cleared_ends_as_it_did():
    auction = resume(STORED / "0.2.0" / "auction-clearing.json")
    auction.tell({"ann": [10.0]})
    assert auction.outcome.payments.tolist() == [6, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r["mechanism"].pop("part"), "unknown part"),
        (lambda r: r["mechanism"].update(part="os.system"), "unknown part"),
        (lambda r: r["mechanism"].update(part="Points"), "does not fit a Points"),
        (lambda r: r["mechanism"].pop("price_rule"), "does not fit a CCA"),
        (lambda r: r["mechanism"].pop("payments"), "its settings: 'payments' is missing"),
        (lambda r: r["mechanism"].update(payments="half"), "a payment rule is one of"),
        (lambda r: r["progress"].update(phase=-1), "its state: phase must be"),
        (lambda r: r["outcome"].update(payments=[1, 0]), "payments cannot be derived"),
    ],
)
def test_an_edited_record_of_version_1_gets_a_clear_line(path, change, message):
    path.write_text((STORED / "0.2.0" / "auction-cleared.json").read_text())
    edit(path, change)
    with pytest.raises(ValueError, match=message):
        resume(path)
