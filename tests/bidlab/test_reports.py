import csv
import json
import re
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import bidlab
from auctions.highs import SolverError
from bidlab.cli import main
from bidlab.plots.auction import plot_efficiency_loss
from bidlab.reports.statistics import paired

CCA = {"domain": "srvm", "mechanism": "cca", "clock_rounds": 8}
NAMES = ["=1+1", "_a_b", "<b>[red]x", r"$\frac$ & 5%"]


def test_means_and_tests_agree_with_scipy_on_the_common_seeds(tmp_path, capsys):
    a = bidlab.sweep("auction", **CCA, increment=0.1, seeds="1-8", out=tmp_path).set_index("seed")
    b = bidlab.sweep("auction", **CCA, increment=0.3, seeds="3-12", out=tmp_path).set_index("seed")
    assert main(["report", str(tmp_path)]) == 0
    assert "--path" in capsys.readouterr().out

    a, b = (100 * (1 - each["efficiency"]) for each in (a, b))
    mean, test = (
        pd.read_csv(tmp_path / f"report/auction-{n}.csv").iloc[0] for n in ("means", "tests")
    )
    oracle = stats.ttest_rel(b.loc[3:8], a.loc[3:8])
    assert [mean.low, mean.high] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    assert [test.low, test.high] == pytest.approx(oracle.confidence_interval())
    assert (test.seeds, test.p) == (6, pytest.approx(oracle.pvalue))


def test_rounding_is_no_difference_and_one_seed_is_no_test():
    assert paired(dict.fromkeys(range(9), 0.1 + 0.2), dict.fromkeys(range(9), 0.3)).p == 1
    assert np.isnan(paired({1: 2.0}, {1: 1.0}).p)


def test_odd_names_stay_text_in_every_output(tmp_path, capsys):
    named = [{"name": name, "increment": 0.1 * n} for n, name in enumerate(NAMES, 1)]
    bidlab.sweep("auction", *named, **CCA, path=True, seeds="1-2", out=tmp_path)
    assert main(["report", str(tmp_path)]) == 0
    printed, out = capsys.readouterr().out, tmp_path / "report"
    page = (out / "report.html").read_text("utf-8")

    assert all(name in printed and escape(name) in page for name in NAMES)
    assert "<b>" not in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="(.{5})', page))
    with (out / "auction-runs.csv").open() as file:
        assert {row["setting"] for row in csv.DictReader(file)} == {"'=1+1", *NAMES[1:]}
    latex = (out / "auction-means.tex").read_text()
    assert r"\$\textbackslash{}frac\$ \& 5\%" in latex
    assert r"\_a\_b" in latex
    assert len(list(out.glob("*.png"))) == len(list(out.glob("*.pdf"))) == page.count("<img") == 4
    plot_efficiency_loss(axis := Figure().add_subplot(), bidlab.load_records(tmp_path))
    assert len(axis.get_legend().get_texts()) == len(NAMES)


def test_runs_repeated_with_paths_count_once(tmp_path):
    bidlab.sweep("auction", **CCA, seeds="1-3", out=tmp_path)
    bidlab.sweep("auction", **CCA, seeds="1-2", path=True, out=tmp_path)
    assert ["prices" in each for each in bidlab.load_records(tmp_path)] == [True, True, False]


def test_regret_and_price_sweeps_resume_and_end_in_a_report(tmp_path):
    (values := tmp_path / "values.csv").write_text("value\n" + "3\n8\n5\n" * 50)
    shared = ["--seeds", "1-2", "--out", str(out := tmp_path / "runs")]
    for _ in range(2):
        assert (
            main(["regret", "coin-flips", "--learners", "msmw,hedge", "--rounds", "50", *shared])
            == 0
        )
        assert (
            main(
                [
                    "price",
                    str(values),
                    "--algorithms",
                    "guarded-demand",
                    "--high",
                    "10,100",
                    *shared,
                ]
            )
            == 0
        )

    assert bidlab.load(out).groupby("experiment").size().to_dict() == {"price": 4, "regret": 4}
    assert bidlab.report(out).page.read_text("utf-8").count("<img") == 3


def test_a_market_file_runs_with_its_start_prices_or_else_multiscale(tmp_path, capsys):
    example = Path(__file__).parents[2] / "examples" / "spectrum_sale.toml"
    priced = tmp_path / "priced.toml"
    priced.write_text(example.read_text().replace("reserve = ", "start_price = 6, reserve = "))
    assert main(["auction", str(example), str(priced), "--path", "--json"]) == 0
    plain, started = map(json.loads, capsys.readouterr().out.splitlines())

    assert (plain["price_rule"], plain["efficiency"]) == ("multiscale", pytest.approx(1))
    assert (started["price_rule"], started["prices"][1]) == ("increment", [6] * 4)


def test_a_failed_run_sets_the_exit_status_and_is_reported(tmp_path, capsys, monkeypatch):
    def stuck(*_, **__):
        raise SolverError("no luck")

    monkeypatch.setattr("bidlab.auction.run.simulate", stuck)
    assert main(["auction", "srvm", "--out", str(tmp_path)]) == 1
    assert "seed 1 failed: SolverError: no luck" in capsys.readouterr().err
    assert "no luck" in bidlab.report(tmp_path).page.read_text("utf-8")

    monkeypatch.setattr("bidlab.solve.run.search_winners", stuck)
    assert main(["solve", str(Path(__file__).parents[2] / "examples" / "sealed_bids.csv")]) == 1
    assert capsys.readouterr().err == "bidlab: the solver failed: no luck\n"
