import json

import numpy as np
import pytest

from auctions import MLHCA, sats, simulate
from bidlab.cli import main
from bridges import MultiScaleClock

SHORT = ["--ml-rounds", "2", "--value-rounds", "4"]


def records(capsys, *arguments):
    assert main(["auction", *arguments, "--json"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_json_has_one_object_per_seed_and_equals_the_library(capsys):
    for seed, record in zip((7, 8), records(capsys, "LSVM", "--seeds", "7-8", *SHORT), strict=True):
        instance = sats.load("lsvm", seed)
        result = simulate(MLHCA(MultiScaleClock(), ml_rounds=2, value_rounds=4), instance, seed)
        expected = {
            "domain": "lsvm",
            "seed": seed,
            "mechanism": "mlhca",
            "price_rule": "multiscale",
            "allocation": result.allocation.tolist(),
            "payments": result.payments.tolist(),
            "demand_queries": result.demand_queries,
            "value_queries": result.value_queries,
            "cleared": result.cleared,
        }
        assert {key: record[key] for key in expected} == expected
        welfare = instance.welfare(np.array(record["allocation"]))
        assert record["efficiency"] == pytest.approx(welfare / instance.optimum().welfare)
        assert record["seconds"] > 0


@pytest.mark.parametrize("mechanism", ["cca", "ml-cca", "mlhca"])
@pytest.mark.parametrize("rule", ["increment", "multiscale"])
def test_every_mechanism_takes_either_clock(capsys, mechanism, rule):
    short = {"cca": [], "ml-cca": ["--ml-rounds", "20"], "mlhca": SHORT}[mechanism]
    [record] = records(capsys, "srvm", "--mechanism", mechanism, "--price-rule", rule, *short)
    assert (record["mechanism"], record["price_rule"]) == (mechanism, rule)
    assert record["efficiency"] > 0.8


def test_people_are_told_who_gets_what(capsys):
    [record] = records(capsys, "srvm", "--mechanism", "cca")
    assert main(["auction", "srvm", "--mechanism", "cca"]) == 0
    shown = capsys.readouterr().out
    assert f"{record['efficiency']:.3%}" in shown
    assert f"{record['demand_queries']} demand" in shown
    for name, payment in zip(record["bidders"], record["payments"], strict=True):
        [row] = [line for line in shown.splitlines() if name in line]
        assert not payment or f"{payment:,.2f}" in row


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("xsvm", "xsvm"),
        ("gsvm --seeds 9-3", "runs backwards"),
        ("gsvm --seeds many", "like 101-150"),
        ("gsvm --seeds 1-999999999999", "at most"),
        ("gsvm --mechanism dutch", "dutch"),
        ("gsvm --clock-rounds 0", "rounds"),
        ("gsvm --clock-rounds few", "few"),
        ("gsvm --mechanism cca --value-rounds 5", "cca has no use for --value-rounds"),
        ("gsvm --mechanism cca --ml-price-rule nextprice", "cca has no use for --ml-price-rule"),
        ("srvm --legacy", "legacy"),
        ("gsvm --bidders.local 2", "local"),
        ("gsvm --threads 0", "--threads"),
    ],
)
def test_a_mistake_gets_one_line(capsys, arguments, cause):
    assert main(["auction", *arguments.split()]) == 2
    printed = capsys.readouterr()
    assert not printed.out
    [line] = printed.err.splitlines()
    assert cause in line


def test_reserves_bind_the_optimum_too(capsys):
    [record] = records(capsys, "srvm", "--mechanism", "cca", "--reserves", "A=1e6")
    assert not np.array(record["allocation"])[:, 0].any()
    assert record["optimal_welfare"] < sats.load("srvm", 1).optimum().welfare
    assert 0.9 < record["efficiency"] <= 1


def test_a_plot_compares_the_settings(tmp_path, capsys):
    flags = ["--mechanism", "cca", "--increment", "0.3,0.6", "--plot"]
    assert main(["auction", "srvm", *flags, f"{tmp_path}/loss.svg"]) == 0
    drawn = (tmp_path / "loss.svg").read_text()
    assert all(each in drawn for each in ("efficiency loss", "increment 0.3", "increment 0.6"))
    assert main(["auction", "srvm,gsvm", *flags, f"{tmp_path}/loss.svg"]) == 2
    assert main(["auction", "srvm", *flags, f"{tmp_path}/nowhere/loss.svg"]) == 2
    assert "existing folder" in capsys.readouterr().err


def test_of_many_bidders_the_table_lists_the_winners(tmp_path, capsys):
    crowd = "".join(f"b{n},A,2\n" for n in range(28))
    (path := tmp_path / "bids.csv").write_text("bidder,lot,bid\nann,A,11\nbob,A,9\n" + crowd)
    assert main(["auction", str(path), "--mechanism", "cca"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "1 of 30 bidders won" in shown
    assert "ann A 11.00 9.00 2.00" in shown
    assert "bob" not in shown
