import json
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from auctions import search_winners
from auctions.payments import marginal
from bidlab.cli import main
from bidlab.solve import run

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def solve(capsys):
    def solve(*arguments, status=0):
        assert main(["solve", *map(str, arguments), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return solve


@pytest.fixture
def small(tmp_path):
    (path := tmp_path / "small.csv").write_text(
        "id,bidder,bundle,value\na,ann,A,90\nb,bob,B,20\nc,cy,A + B,100\n"
    )
    return path


@pytest.fixture
def hard(tmp_path):
    rng = np.random.default_rng(0)
    bundles = (" + ".join(f"lot{j}" for j in rng.choice(250, 3, False)) for _ in range(1500))
    rows = (f"b{i},{bundle},{rng.integers(1, 1000)}" for i, bundle in enumerate(bundles))
    (path := tmp_path / "hard.csv").write_text("\n".join(["bidder,bundle,value", *rows]))
    return path


def test_payments_are_explained(solve, small, capsys):
    result = solve(small, "--explain", "--time-limit", 600)
    assert (result["proven"], result["gap"], result["revenue"]) == (True, 0, 90)
    ann = {"vcg": 80, "vcg-nearest": pytest.approx(85), "would_win": ["c"], "would_lose": ["b"]}
    assert result["explanation"]["ann"] == ann
    assert main(["solve", str(small), "--explain"]) == 0
    assert "ann cy (100.00) bob (20.00) 80.00 85.00" in " ".join(capsys.readouterr().out.split())


def test_unproven_winners_get_no_vcg_payments(solve, hard, capsys):
    result = solve(hard, "--time-limit", 0.01)
    assert (result["proven"], result["payments"], result["revenue"]) == (False, None, None)
    assert 0 < result["gap"] < 1
    assert "pay-as-bid" in result["note"]
    result = solve(hard, "--time-limit", 0.01, "--payments", "pay-as-bid")
    assert result["revenue"] == result["welfare"] > 0
    assert main(["solve", str(hard), "--time-limit", "0.01"]) == 0
    assert "Not proven to be the best" in capsys.readouterr().out


def test_payments_that_run_out_of_time_are_bounded(solve, small, monkeypatch):
    monkeypatch.setattr(marginal, "deadline_after", lambda _: 0.0)
    result = solve(small, "--time-limit", 60)
    assert (result["proven"], result["payments"]) == (True, None)
    assert result["payment_bounds"] == {"ann": [0, 90], "bob": [0, 20]}


def test_progress_is_shown_and_ctrl_c_prints_the_best_found(hard, monkeypatch, capsys):
    def interrupted(*arguments):
        yield from islice(search_winners(*arguments), 2)
        raise KeyboardInterrupt

    monkeypatch.setattr(run, "search_winners", interrupted)
    monkeypatch.setattr(run, "_QUIET", -1)
    assert main(["solve", str(hard), "--json"]) == 130
    printed = capsys.readouterr()
    assert f"welfare {json.loads(printed.out)['welfare']:,.2f}, bound" in printed.err


def test_a_thousand_seats_go_for_the_next_bid(solve):
    lines = (CASES / "bids-seats.csv").read_text().split()[4:]
    ranked = sorted((float(line.split(",")[-1]) for line in lines), reverse=True)
    result = solve(CASES / "bids-seats.csv")
    assert (len(ranked), len(result["payments"])) == (2000, 1000)
    assert list(result["payments"].values()) == pytest.approx([ranked[1000]] * 1000)
