"""`bidlab price` on a shop's records, and with features and stock."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import bidlab
from bidlab.cli import main
from bidlab.files.buyers import read_buyers
from bidlab.plots.price import plot_demand, plot_profit
from multiscale import PostedPricer, fit_demand

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def price(capsys, tmp_path, monkeypatch):
    """Run the command on a case, a name, or rows with ' / ' between them."""
    monkeypatch.chdir(tmp_path)

    def run(source, flags=""):
        if " / " in source:
            Path("t.csv").write_text(source.replace(" / ", "\n"), encoding="utf-8")
        source = "t.csv" if " / " in source else CASES / source if "." in source else source
        status = main(["price", str(source), *flags.split()])
        out, err = capsys.readouterr()
        if status:
            return f"{status} {err}"
        is_json = "--json" in flags
        return [json.loads(it) for it in out.splitlines()] if is_json else " ".join(out.split())

    return run


@pytest.mark.parametrize(
    ("case", "flags", "truths"),
    [
        ("log-survey.csv", "--sold accepted", [45]),
        ("log-two-products.csv", "--by sku", [2.25, 150]),
        ("log-demand-falls.csv", "", [18]),
        ("log-one-lucky-sale.csv", "", [94]),
        ("sales-daily.csv", "", [22.45]),
        ("sales-daily.csv", "--column price", [22.45]),
        ("sales-no-visitors.csv", "", [22.45]),
    ],
)
def test_the_true_best_price_is_found(price, case, flags, truths):
    for record, truth in zip(price(case, f"{flags} --json"), truths, strict=True):
        assert record["best_price_low"] <= truth <= record["best_price_high"]
        assert record["best_price"] == pytest.approx(truth, rel=0.12)
        assert record["next_price"] == pytest.approx(truth, rel=0.2)


def test_json_is_the_librarys_fit_in_any_order_and_spelling(price):
    rows = pd.read_csv(CASES / "sales-daily.csv")
    fit = fit_demand(rows.price, rows.units, rows.visitors, dates=rows.date, cost=5)
    rows["date"] = pd.to_datetime(rows.date).dt.strftime("%d.%m.%Y")
    rows.columns = "Tag", "Preis", "Besucher", "Menge"
    text = " / ".join(rows.sample(frac=1, random_state=0).to_csv(sep=";", decimal=",").split())
    flags = "--sold Menge --visitors Besucher --column Preis --cost 5 --json"
    (record,), estimate = price(text, flags), fit.estimate()
    assert (record["best_price"], record["next_price"]) == (
        estimate.best_price,
        estimate.next_price,
    )
    (record,) = price(text, f"{flags} --stock 500 --horizon 30000")
    assert record["best_price"] == fit.estimate(stock=500, horizon=30_000).best_price
    assert np.interp(
        record["best_price"], record["curve"]["price"], record["curve"]["mean"]
    ) == pytest.approx(500 / 30_000, rel=0.1)


def test_orange_juice_has_three_sensible_curves(price, shared):
    path = shared / "values" / "orange_juice.csv"
    rows, records = pd.read_csv(path), price(str(path), "--by brand --cost 1 --json")
    assert len(records) == 3
    for record in records:
        own, curve = rows[rows.brand == record["part"]], record["curve"]
        fitted = np.interp(own.price, curve["price"], curve["mean"])
        assert (np.diff(curve["mean"]) < 0).all()
        assert fitted.mean() == pytest.approx(own.sales.mean(), rel=0.1)
        thirds = pd.qcut(own.price, 3, labels=False)
        ratios = np.bincount(thirds, fitted) / np.bincount(thirds, own.sales)
        assert ratios == pytest.approx(1, abs=0.25)
        assert own.price.min() < record["best_price"] < own.price.max()


def test_what_cannot_be_told_is_said_and_spoils_no_other_product(price):
    text = (
        "item,price,units / a,5,20 / a,5,23 / a,5,19 / b,2,0 / b,3,0 / c,4,900 / c,8,400 / c,12,90"
    )
    records = price(text, "--by item --json --plot out.png")
    assert [it["doubt"] for it in records] == ["one price", "no sales", None]
    assert [it["best_price"] is None for it in records] == [True, True, False]
    out = price(text, "--by item --seeds 1-2")
    assert "For a, the prices do not vary enough" in out
    assert out.count("not set at random") == out.count("1,390") == 1


def test_a_list_of_sales_alone_gives_no_best_price(price):
    (record,) = price("price,qty" + " / 5,1 / 20,1" * 30, "--json")
    assert (record["best_price"], record["doubt"]) == (None, "no refusals")


def test_a_bound_that_the_user_sets_is_no_doubt(price):
    (record,) = price("sales-daily.csv", "--low 25 --json")
    assert (record["best_price"], record["doubt"]) == (25, None)


def test_cost_and_stock_are_those_of_each_products_last_date(price):
    text = "date,item,price,visitors,units,unit cost,left"
    text += " / 2024-01-02,a,8,900,400,2,50 / 2024-01-01,a,4,900,800,1,450"
    text += " / 2024-01-01,b,40,900,800,20,9800 / 2024-01-02,b,80,900,400,20,9000"
    records = price(text, "--by item --stock left --json")
    assert [(it["cost"], it["stock"]) for it in records] == [(2, 50), (20, 9000)]
    assert price(text, "--by item --stock 0 --ignore left --json")[0]["doubt"] == "no stock"
    assert "rows of 'a' disagree" in price(text, "--by item --ignore date,left")


def test_features_get_their_true_effects(price):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"region": rng.choice(["north", "south"], 4000), "age": rng.integers(18, 80, 4000)}
    )
    rows["store"], rows["price"] = rng.choice([7, 300], 4000), rng.choice([15, 20, 30, 45], 4000)
    scale = np.where(rows.region == rows.region[0], 24, 36)
    rows["sold"] = scale * rng.lognormal(0, 0.3, 4000) >= rows.price
    text = " / ".join(rows.to_csv(index=False).split())
    (record,) = price(text, "--features region,age,store --json --plot out.svg")
    assert [it["factor"] for it in record["effects"]] == pytest.approx([1.5, 1, 1], abs=0.07)
    assert record["effects"][0]["low"] < 1.5 < record["effects"][0]["high"]
    assert {record["effects"][2][key] for key in ("base", "value")} == {"7", "300"}
    assert "What features do" in Path("out.svg").read_text()


def test_a_stock_on_values_by_hand(price):
    (record,) = price("value / 5 / 9 / 5 / 5 / 8 / 5 / 5", "--stock 2 --prices 4 --json")
    assert (record["best_price"], record["best_revenue"], record["revenue"]) == (8, 16, 8)
    assert record["best_market_share"] == pytest.approx(2 / 7)


def test_values_with_features_are_the_librarys_run(price):
    items, values = ["pen", "desk"] * 100, np.tile([3, 200], 100) + np.arange(200) % 7
    text = " / ".join(["item,value", *(f"{a},{b}" for a, b in zip(items, values, strict=True))])
    pricer = PostedPricer(1, 1000, features=["item"], seed=0)
    (record,) = price(text, "--features item --low 1 --high 1000 --json")
    assert record["revenue"] == pricer.run(values, features={"item": items}).revenue
    assert [it["best_price"] for it in price(text, "--by item --json")] == [5, 200]


def test_scenarios_have_baselines_and_take_a_menu_a_stock_and_features(price):
    assert "discounted-ucb" in price("drop", "--rounds 300 --stock 30 --plot out.png")
    assert "features 0" in price("features-5", "--rounds 300")
    (record,) = price("flat", "--rounds 300 --low 5 --high 50 --cost 0 --stock 30 --json")
    assert (record["low"], record["cost"]) == (5, 0)
    assert record["market_share"] <= 0.1
    blind, seeing = price("features-5", "--rounds 2000 --features 0,5 --json")
    assert blind["best_profit"] == seeing["best_profit"]
    assert seeing["expected_profit"] > 1.1 * blind["expected_profit"]


def test_sweeps_and_reports_have_a_row_for_each_product(tmp_path):
    runs = bidlab.sweep("price", file=CASES / "log-two-products.csv", by="sku", out=tmp_path)
    assert runs.set_index("part").best_price.to_dict() == pytest.approx(
        {"pen": 2.25, "desk": 150}, rel=0.05
    )
    bidlab.report(tmp_path)
    assert len(list(tmp_path.glob("report/*-demand.png"))) == 2
    plot_demand(axis := Figure().add_subplot(), bidlab.load_records(tmp_path)[0])
    assert axis.get_title() == "pen: sales per visitor"


def test_plots_show_the_estimate_over_the_data():
    data = [10, 20, 20, 30], [90, 55, 65, 30], 100
    estimate, (left, right) = fit_demand(*data, cost=4).estimate(), Figure().subplots(1, 2)
    plot_demand(left, estimate, *data)
    plot_profit(right, estimate, *data)
    assert left.collections[-1].get_offsets().tolist() == [[10, 0.9], [20, 0.6], [30, 0.3]]
    np.testing.assert_allclose(right.collections[-1].get_offsets()[:, 1], [5.4, 9.6, 7.8])
    prices, profits = right.lines[0].get_data()
    np.testing.assert_allclose(profits, estimate.profit(prices).mean)

    pricer = PostedPricer(seed=0)
    pricer.run(np.random.default_rng(0).uniform(0, 100, 2000))
    plot_demand(axis := Figure().add_subplot(), pricer.estimate())
    assert 50 < axis.get_xlim()[1] < 500


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        ("sales-daily.csv", "--delta 0.1", "no use for --delta"),
        ("sales-daily.csv", "--rounds 5", "no use for --rounds"),
        ("sales-daily.csv", "--feedback values", "no use for --feedback"),
        ("sales-daily.csv", "--horizon 9", "no use for --horizon"),
        ("sales-daily.csv", "--algorithm exp3", "--algorithm: .*no values"),
        ("sales-daily.csv", "--stock 1.5", "--stock"),
        ("log-is-sold.csv", "--date-order dmy", "no use for --date-order"),
        ("log-is-sold.csv", "--features age", "no column 'age'"),
        ("day,value / 1,5 / 2,6", "--date day", "no use for --date"),
        ("value / 5 / 6", "--experts myerson", "no use for --experts"),
        ("value / 5 / 6", "--feedback values --stock 1", "no use for --stock"),
        ("lognormal", "--features 5", "no use for --features"),
        ("lognormal", "--cost five", "--cost: should be a number"),
        ("features-bent", "--features 2", "0, or 5 or more"),
        ("drop", "--by item", "no use for --by"),
        ("drop", "--features age", "--features: .*number"),
        ("price,visitors,units / 5,9,2 / 6,3,4", "", "line 3.*more than the visitors"),
        ("price,visitors,units / 5,90,2.5 / 6,30,4", "", "line 2.*whole number"),
        ("price,units / 5,2 / 6,-1", "", "line 3.*from 0"),
        ("price,units / 5,2 / 6,", "", "line 3.*empty"),
        ("price,visitors / 5,90 / 6,30", "", "--sold"),
        ("price,sales / 4.99,14.97 / 6.5,13", "", "'sales' may be revenue"),
        ("price,Sales (EUR) / 4.99,14 / 6.5,12", "", "may be revenue"),
        ("price,units / 5,$15 / 6,$13", "", "holds money"),
        ("price,units,Besucher / 5,9,200 / 6,4,310", "", "'Besucher' may"),
        ("price,units,cost / 5,9,2 / 6,4,2", "", "--cost"),
        ("year,week,price,units / 2023,52,5,9 / 2024,53,6,4", "--date week", "'year' may date"),
        ("date,price,qty / 2024-01-01,5,1 / 2024-01-01,5,2", "", "line 3.*total of a period"),
        ("customer,price,qty / ann,5,1 / bob,6,2", "", "'customer' may"),
        ("item,price,units / a,5,9 / Total,5,7 / b,6,4", "--by item", "line 3.*summary"),
        ("item,price,units / a,5,9 / A,5,7", "--by item", "line 3.*another spelling"),
        ("price,units / 5,9 / 6,7 / 7,4 / 6,20", "", "line 5.*sum of the rows"),
        ("age,price,sold / 30,5,1 / n/a,6,0 / 41,6,0", "--features age", "line 3.*not a number"),
    ],
)
def test_a_refusal_names_its_cause(price, source, flags, message):
    assert re.fullmatch(f"2 bidlab: .*{message}.*\n", price(source, flags))


@pytest.mark.parametrize(
    "text",
    [
        "Date;Price;Visitors;Units sold\n1.3.2024;19,90;1.200;12\n2.3.2024;25;950;7",
        'day,price,sessions,orders,revenue\n1,19.9,"1,200",12,238.8\n2,25,950,7,175',
        "date,weekday,price,visits,sold,promo\n2024-03-01,Fri,19.9,1200,12,y\n2024-03-02,Sat,25,950,7,n",
    ],
)
def test_totals_are_read(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    data = read_buyers(tmp_path / "t.csv")
    found = data.amounts, data.visitors, data.sold
    assert [each.tolist() for each in found] == [[19.9, 25], [1200, 950], [12, 7]]
    assert data.dates[0] < data.dates[1]
