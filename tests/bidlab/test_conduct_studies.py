"""Conduct, utilities and deviations in records and reports."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bidlab
from auctions import CCA, Instance, RaisedBids, domains, simulate
from auctions.conduct import CONDUCTS, Shading
from bidlab.cli import main
from bridges import MultiScaleClock, mlhca

CLOCK = {"mechanism": "cca", "clock_rounds": 15}
LICENCE = """version = 1
items.licence = 1
bidders.ann.additive.licence = 1100
bidders.bob.additive.licence = 900
"""


def test_shading_loses_the_one_licence(tmp_path, capsys):
    (file := tmp_path / "sale.toml").write_text(LICENCE)
    flags = "--mechanism cca --deviator ann --conduct shading=0.5 --true-vcg --json"
    assert main(["auction", str(file), *flags.split()]) == 0
    honest, shaded = map(json.loads, capsys.readouterr().out.splitlines())
    assert (honest["utilities"], honest["deviator_utility"]) == ([200, 0], 200)
    assert (shaded["utilities"], shaded["revenue"]) == ([0, 350], 550)
    assert honest["true_vcg_revenue"] == shaded["true_vcg_revenue"] == 900
    assert shaded["efficiency"] == pytest.approx(9 / 11)

    assert main(["auction", str(file), "--mechanism", "cca", "--reserves", "1000", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["payments"] == [1000, 0]


def test_each_deviation_is_tested_against_the_truth_in_the_same_auction(tmp_path, capsys):
    flags = "--mechanism cca --clock-rounds 10,15 --deviator bidder-2 --seeds 1-6"
    assert main(["auction", "blocks", *flags.split(), "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out.partition("Paired t-tests")[2]
    assert printed.count("conduct truthful") == 2 * (len(CONDUCTS) - 1)

    def utilities(**conduct):
        mechanism, seeds = CCA(MultiScaleClock(), clock_rounds=15), range(1, 7)
        results = (simulate(mechanism, domains.load("blocks", s), s, **conduct) for s in seeds)
        return [each.utilities[1] for each in results]

    oracle = stats.ttest_rel(utilities(conduct={1: Shading()}), utilities())
    tests = pd.read_csv(bidlab.report(tmp_path).page.with_name("auction-tests.csv"))
    tests = tests.query("measure == 'deviator_utility'").set_index("setting")
    test = tests.loc["CCA, conduct shading, clock rounds 15"]
    assert test.against == "CCA, conduct truthful, clock rounds 15"
    assert [test.low, test.high, test.p] == pytest.approx(
        [*oracle.confidence_interval(), oracle.pvalue]
    )


def test_an_unknown_deviator_is_refused(capsys):
    assert main(["auction", "blocks", "--deviator", "ann"]) == 2
    assert "'ann'" in capsys.readouterr().err


def test_prediction_errors_true_vcg_and_own_measures_reach_the_report(tmp_path):
    short = {"clock_rounds": 8, "ml_rounds": 1, "value_rounds": 3}
    more = {"true_vcg": True, "measure": lambda result: {"units": result.allocation.sum()}}
    [row] = bidlab.sweep("auction", domain="lumpy", **short, **more, out=tmp_path).itertuples()
    result = simulate(mlhca(**short), domains.load("lumpy", 1), 1)
    assert row.prediction_error == pytest.approx(np.nanmean(result.prediction_errors))
    assert row.share_of_vcg == pytest.approx(100 * result.revenue / result.true_vcg_revenue)
    assert row.units == result.allocation.sum()
    header = bidlab.report(tmp_path).tables[0].header
    assert {"revenue (% of true VCG)", "prediction error (%)"} < {*header}


def test_an_instance_without_an_optimum_has_no_efficiency(tmp_path):
    def unsolved(seed):
        blocks = domains.load("blocks", seed)
        return Instance(blocks.market, blocks.bidders)

    study = {"domain": unsolved, "supplementary": RaisedBids(), "path": True, "true_vcg": True}
    runs = bidlab.sweep("auction", **CLOCK, **study, seeds="1-2", out=tmp_path)
    assert runs["efficiency"].isna().all()
    assert (runs["welfare"] > 0).all()
    assert bidlab.report(tmp_path).page.exists()
