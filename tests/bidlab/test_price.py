import json

import numpy as np
import pytest

from bidlab.cli import main
from multiscale import PostedPricer

VALUES = np.random.default_rng(0).lognormal(3, 1, 3000).round(2)


@pytest.fixture
def price(tmp_path, capsys):
    def run(text, *flags):
        path = tmp_path / "buyers.csv"
        path.write_text(text, encoding="utf-8")
        status = main(["price", str(path), *map(str, flags)])
        out, err = capsys.readouterr()
        if status:
            return err
        return [json.loads(line) for line in out.splitlines()] if "--json" in flags else out

    return run


def column(values, header="value"):
    return "\n".join([header, *map(str, values)])


def test_no_flags_say_what_was_read_and_compare(price):
    out = " ".join(price(column(VALUES, "[red]eur")).split())
    assert "3,000 rows" in out
    assert "took values from '[red]eur'" in out
    assert all(name in out for name in ("guarded-demand", "bandit-msmw", "best in hindsight"))
    assert "exp3" in price(column(VALUES), "--high", 1000)


def test_json_is_the_librarys_result(price):
    (record,) = price(column(VALUES), "--json", "--low", 1, "--high", 1e4, "--seed", 3)
    revenues = {value: value * (value <= VALUES).sum() for value in VALUES}
    assert record["rounds"] == 3000
    assert record["revenue"] == PostedPricer(1, 1e4, seed=3).run(VALUES).revenue
    assert record["best_price"] == max(revenues, key=revenues.get)
    assert record["best_revenue"] == pytest.approx(max(revenues.values()))
    assert record["path"]["profit"][-1] == pytest.approx(record["revenue"])
    assert record["path"]["best_profit"][-1] == pytest.approx(record["best_revenue"])


@pytest.mark.parametrize("scale", [1e-5, 1, 1e9])
def test_the_default_bounds_suit_any_scale_and_do_not_peek(price, scale):
    records = price(column(VALUES * scale), "--json", "--seeds", "0-39")
    informed = np.mean([PostedPricer(1, 1e4, seed=seed).run(VALUES).revenue for seed in range(40)])
    assert np.mean([each["revenue"] for each in records]) / scale > 0.9 * informed
    assert [records[0]["low"], records[0]["high"]] == PostedPricer().prices[[0, -1]].tolist()


@pytest.mark.parametrize("feedback", ["sales", "values"])
def test_all_pricers_run_and_plot(price, feedback, tmp_path):
    flags = "--feedback", feedback, "--algorithms", "all", "--prices", "5,20,40", "--cost", 2
    records = price(column(VALUES[:200]), *flags, "--json", "--plot", tmp_path / "out.svg")
    assert len(records) >= 8
    assert all(0 < each["profit"] < each["revenue"] for each in records)
    assert "Profit so far" in (tmp_path / "out.svg").read_text()


def test_groups_are_rounds_of_an_auction(price):
    text = "lot,bid\n" + "a,10\nb,30\na,4\nc,8\nb,25\nb,1\n"
    flags = "--group", "lot", "--prices", "1,8,100", "--json"
    (record,) = price(text, *flags)
    assert (record["rounds"], record["best_price"], record["best_revenue"]) == (3, 8, 8 + 25 + 8)
    assert record["revenue"] == 4 + 25 + 8
    assert price(text, *flags, "--experts", "myerson")[0]["best_revenue"] == 24


def test_a_log_gives_the_next_price(price, tmp_path):
    offered = np.random.default_rng(1).choice([4.99, 12.99, 29.99, 99.99], VALUES.size)
    rows = (f"{p},{'Yes' if v >= p else 'no'}" for p, v in zip(offered, VALUES, strict=True))
    text = column(rows, "Price,Sold")
    (record,) = price(text, "--json", "--plot", tmp_path / "log.png")
    assert 22 < record["best_price"] < 33  # the best of all prices is 27
    assert 20 < record["next_price"] < 70
    assert price(text, "--json", "--prices", "5,30,100")[0]["next_price"] == 30
    assert price(text, "--json", "--cost", 40)[0]["next_price"] > 55
    assert price("price,sold\n" + "10,1\n" * 50, "--json")[0]["next_price"] > 10
    assert price("price,sold\n" + "10,0\n" * 50, "--json")[0]["next_price"] < 10


@pytest.mark.parametrize("text", ["value\n7\n", "value\n0\n0\n", "who,sale\nann,5\n"])
def test_tiny_files(price, text, tmp_path):
    assert "best in hindsight" in price(text, "--plot", tmp_path / "out.png")


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("value\n1\n-2\n", [], "line 3, column 'value': '-2' must be from 0"),
        ("size,spend\n1,2\n", [], "'size', 'spend' could each hold the amounts; name one"),
        ("price,sold\n1,yes\n2,maybe\n", [], "line 3, column 'sold': 'maybe' is not"),
        ("value\n1\n", ["--algorithms", "msmw"], "unknown algorithm 'msmw'"),
        ("value\n1\n", ["--low", 5, "--high", 2], "above high"),
        ("value\n1\n", ["--prices", "1;2"], "--prices: should be a valid number"),
    ],
)
def test_bad_input_gets_one_line(price, text, flags, message):
    assert message in price(text, *flags).splitlines()[-1]


def test_real_bids_need_no_flags(shared, capsys):
    assert main(["price", str(shared / "values" / "ebay_bids.csv"), "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["rounds"], record["best_price"]) == (5171, 149.95)
    assert record["revenue"] > 0.9 * record["best_revenue"]
