"""A file is read for what it means, or refused with the flag or edit that settles it."""

import datetime
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from auctions import settle
from bidlab.cli import main
from bidlab.files import read_bids, read_table
from bidlab.files.buyers import read_buyers
from bidlab.files.rewards import read_rewards

CASES = Path(__file__).parents[1] / "cases"
COMMANDS = {"bids": "solve", "rewards": "regret", "market": "auction"}


@pytest.fixture
def write(tmp_path):
    def write(text, name="t.csv"):
        """A slash between spaces ends a line."""
        (tmp_path / name).write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def command(capsys):
    def command(case):
        name, *flags = case.split(" ")
        flags = [flag.replace("~", " ") for flag in flags]
        verb = COMMANDS.get(name.split("-")[0], "price")
        status = main([verb, str(CASES / name), *flags, "--json"])
        out, err = capsys.readouterr()
        return (status, err) if status else json.loads(out.splitlines()[0])

    return command


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("market-control-character.json", r"bidders\..*: remove the control character"),
        ("bids-slip-in-item.csv", "line 3.*'nort'.*is not in the row of capacities"),
        ("bids-count-without-spaces.csv", "line 3.*'2xnorth'.*correct the name"),
        ("bids-slash.csv", "line 2.*'A/B'.*one item or several"),
        ("bids-lot-named-like-number.csv", "line 2.*'1.200'.*--decimal"),
        ("bids-round-column.csv", "--ignore round"),
        ("bids-yes-column.csv", "--ignore 'deposit paid'"),
        ("bids-two-amounts.csv", "'price', 'bid'.*--ignore"),
        ("bids-unquoted-thousands.csv", "line 2.*1,200.*quotes"),
        ("bids-reserve-row.csv", "line 5.*--reserves"),
        ("values-percent.csv", "line 2.*'5%' is not a number"),
        ("values-count-column.csv", "'bids', 'final price'.*--column"),
        ("values-dates-with-points.csv", "line 2.*'1.234'.*--decimal"),
        ("values-unlabelled-total.csv", "line 8.*delete the row"),
        ("values-total-value.csv", "line 8.*delete the row"),
        ("values-total-and-count.csv", "line 8.*delete the row"),
        ("values-total-and-count.csv --ignore buyer", "line 8.*sum of the rows above"),
        ("values-subtotals.csv", "line 4.*delete the row"),
        ("values-first-is-text.csv", "line 2.*'tbd' is not a number"),
        ("log-survey.csv", "'accepted'.*--sold"),
        ("log-two-products.csv", "'sku' may tell products"),
        ("rewards-percent.csv", "'stocks' may hold rewards"),
    ],
)
def test_the_command_refuses_in_one_line(command, case, message):
    status, error = command(case)
    assert status == 2
    assert re.search(message, error)
    assert error.removesuffix("\n").isprintable()


@pytest.mark.parametrize(
    ("case", "key", "expected"),
    [
        ("bids-capacity-zero.csv", "welfare", 70),
        ("bids-negative.cats", "welfare", 70.5),
        ("bids-lot-named-like-number.csv --decimal ,", "welfare", 1200),
        ("bids-round-column.csv --ignore round", "welfare", 120),
        ("bids-yes-column.csv --ignore deposit~paid", "welfare", 120),
        ("bids-two-amounts.csv --ignore price", "welfare", 90),
        ("values-unknown-currency.csv", "best_price", 18.25),
        ("values-count-column.csv --column final~price", "best_price", 18.25),
        ("rewards-year-column.csv --seed 1", "actions", 2),
        ("rewards-date-column.csv --seed 1", "actions", 2),
    ],
)
def test_the_command_gives_the_right_result(command, case, key, expected):
    assert command(case)[key] == expected


@pytest.mark.parametrize(
    ("name", "flags"),
    [("is-sold", {}), ("one-lucky-sale", {}), ("survey", {"sold": "accepted"})],
)
def test_logs_are_read_as_logs(name, flags):
    path = CASES / f"log-{name}.csv"
    prices, answers = zip(*(line.split(",") for line in path.read_text().split()[1:]), strict=True)
    log = read_buyers(path, **flags)
    assert log.amounts.tolist() == list(map(float, prices))
    assert log.sold.tolist() == [answer in ("1", "y", "yes") for answer in answers]


def test_a_boom_and_its_bust_are_both_rewards():
    path = CASES / "rewards-boom-and-bust.csv"
    np.testing.assert_array_equal(
        read_rewards(path)[0], np.loadtxt(path, delimiter=",", skiprows=1)
    )


def test_a_bidder_does_not_compete_with_herself(write):
    buyers = read_buyers(CASES / "values-bidder-bids-twice.csv", group="auction")
    assert buyers.bids(top_two=True).tolist() == [[90, 30]] * 40
    path = write("lot,who,bid / a,y,3 / b,x,7 / a,x,5 / a,y,9 / b,y,2")
    with pytest.raises(ValueError, match=r"'who' may name the bidders.*--bidder"):
        read_buyers(path, group="lot")
    bids = read_buyers(path, group="lot", bidder="who").bids(top_two=False)
    assert bids.tolist() == [[9, 5], [7, 2]]


@pytest.mark.parametrize(
    "text",
    [
        "21.5 / 18 / 30",
        "ann,21.5 / bob,18 / cy,30",
        "spend / 21.5 / 18 / 30",
        "Survey /  / spend / 21.5 / 18 / 30",
        "Exported by,Jo /  / who,spend / ann,21.5 / bob,18 / cy,30",
        "Customer ID,Year,Spend / 17,2024,21.5 / 5,2025,18 / 9,2025,30",
        "when,item,price / 2024-05-01,lot1,21.5 / 2024-05-02,lot2,18 / 2024-05-03,lot3,30",
        ",value / 0,21.5 / 1,18 / 2,30",
        "auction,value / 0,21.5 / 0,18 / 1,30",
        "sex,age,income,WTP (EUR) / f,31,900,21.5 / m,40,100,18 / f,22,300,30",
        "name,value,note / Max,21.5,in total / Summer,18, / Meaney,30,2 kids",
        "who,value,age / a,21.5,31 / b,18, / c,30,22",
    ],
)
def test_values_are_found(write, text):
    buyers = read_buyers(write(text))
    assert (buyers.amounts.tolist(), buyers.sold) == ([21.5, 18, 30], None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id / 7 / 3 / 9", "--column"),
        ("Year,remark / 2024,a / 2021,b", "--column"),
        ("Kunde,Betrag / 17,TL 21 / 5,TL 18", "'Kunde', 'Betrag'.*--column"),
        ("Kunde,Betrag / 101,n/a / 102,n/a / 103,n/a", "--column"),
        ("1,21.5 / 2,18 / 3,30", "--column"),
        ("Kunde,order value / 17,21 / 5,18", "'Kunde', 'order value'.*--column"),
        ("Kunde,price per day / 17,21 / 5,18", "'Kunde', 'price per day'.*--column"),
        ("value,currency / 5,USD / 700,JPY", "may mix currencies"),
        ("price,sold,sku / 5,1,a / 600,0,b", "'sku' may tell"),
        ("value,bid / 1,2 / 4,3", "'value', 'bid'.*--column"),
        ("value,Number of buyers / 10,3 / 20,1", "count several buyers"),
        ("Preis;Menge / 10;3 / 20;1", "count several buyers"),
        ("wtp,unitsSold / 10,3 / 20,1", "count several buyers"),
        ("price,sold / 10,3 / 20,1", "line 2.*'3' is not 1 or 0"),
        ("Preis;Verkauft / 10;ja / 20;nein / 10;ja", "--sold"),
        ("price,result / 10,won / 20,lost / 10,open / 30,lost", "--sold"),
        ("price,took it / 10,x / 20, / 10,x", "--sold"),
        ("price,took it / 10,yes / 20,no", "--sold"),
        ("price,took it / 10,no / 20,no / 30,no", "--sold"),
        ("value,ok / 10,TRUE / 20,FALSE / 10,TRUE", "--sold"),
        ("price,sold,store / 10,1,4 / 20,0,4 / 10,1,7", "'store' may tell"),
        ("price,sold,at / 10,1,5/1/24 9:00 / 20,0,5/2/24 9:00", "'at'.*--date-order"),
        ("price,sold,qty / 10,1,2 / 20,0,1", "'sold', 'qty' could each"),
        ("value / 21.5 / 18 / 30 / 69.5", "line 5.*sum of the rows above"),
        ("value / 21.33 / 18.33 / 30.33 / 70.00", "line 5.*sum of the rows above"),
        ("value / 69.5 / 21.5 / 18 / 30", "line 2.*sum of the rows below"),
        ("value / 21.5 / 18 / 30 /  / 69.5 / 23.17 / 3", "line 6.*sum of the rows above"),
        ("who,value / a,1 / b,2 / North Total,3 / c,7", "line 4.*delete the row"),
        ("who,value / a,1 / b,2 / AVERAGE:,1.5", "line 4.*delete the row"),
        ("who,value / a,1 / b,2 / Max,2", "line 4.*delete the row"),
        ("who,value / a,1 / b,2 / ,3 / c,7 / d,9", "line 4.*delete the row"),
        ("who,value / a,21.5 / b,18 / alle,39.5", "line 4.*sum of the rows above"),
        ("who,value / a,21.5 / b,18 / c,30 / Schnitt,23.17", "line 5.*mean of the rows above"),
        ("who,value / Schnitt,23.17 / a,21.5 / b,18 / c,30", "line 2.*mean of the rows below"),
        ("who,value / a,21.5 / b,18 / N,39.5 / c,30 / d,7 / S,37", "line 7.*subtotal"),
        ("value / unknown / 12 / 14", "line 2.*not a number"),
        ("spend / pending / 12 / 14", "line 2.*not a number"),
        ("ann,5k / bob,7 / cy,9", "line 1.*not a number"),
        ("ann,5 / bob,6 / buyer,value / cy,9", "line 3.*not a number"),
        ("value,note / 12,5 / 14,", "line 2.*12,5.*quotes"),
        ("who,value / a\x07,1", "line 2: remove the control character"),
    ],
)
def test_doubtful_files_of_buyers_are_refused(write, text, message):
    with pytest.raises(ValueError, match=message):
        read_buyers(write(text))


def test_values_that_double_have_no_total(write):
    assert read_buyers(write(" / ".join(str(2**n) for n in range(30)))).amounts.size == 30


@pytest.mark.parametrize(
    "text", ["10 / 20 / 30", "10 / 30 / 20", "5 / 5 / 5 / 5", "9.99 / 29.99 / 19.99"]
)
def test_round_numbers_match_by_chance(write, text):
    assert read_buyers(write(text)).amounts.tolist() == list(map(float, text.split(" / ")))


@pytest.mark.parametrize("text", ["price,sold / 5,no /  / 6,no / 7,yes", "5,no / 6,no / 7,yes"])
def test_an_answer_is_no_header(write, text):
    assert read_table(write(text)).numbers(0).tolist() == [5, 6, 7]


def test_flags_settle_what_is_doubtful(write):
    path = write("Preis;Verkauft;Laden / 10;1;a / 20;0;a / 10;1;b")
    log = read_buyers(path, sold="verkauft", ignore=["laden"])
    assert (log.amounts.tolist(), log.sold.tolist()) == ([10, 20, 10], [True, False, True])
    assert read_buyers(path, ignore=["verkauft", "laden"]).sold is None
    path = write("id,customer,Offer,Sold,notes / 7,a,10,Yes, / 3,a,20,no,hm / 9,b,10,1.0,")
    assert read_buyers(path).sold.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("a,Round,b", "{a},{n},{b}"),
        (",a,b", "{n},{a},{b}"),
        ("Runde,a,b", "{n},{a},{b}"),
        ("Date,a,b", "2024-05-{n:02},{a},{b}"),
        ("when,a,b", "{n}.5.2024,{a},{b}"),
        ("time,a,b,weather", "{n}.25,{a},{b},rain"),
        ("step,1,2", "{n},{a},{b}"),
        ("day,a,b,note", "day {n},{a},{b},{n} left"),
        ("", "{a},{b}"),
    ],
)
def test_labels_of_rounds_are_no_actions(write, header, row):
    rewards = np.random.default_rng(0).integers(0, 9, (12, 2)) + 0.5
    rows = [row.format(n=n, a=a, b=b) for n, (a, b) in enumerate(rewards, 1)]
    np.testing.assert_array_equal(read_rewards(write("\n".join([header, *rows])))[0], rewards)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("anno,a,b", "19{n:02},{a},{b}"),
        ("Saison,a,b", "{half},{a},{b}"),
        ("a,b,serial", "{a},{b},4500{n}"),
        ("day,a,b", "{b},{a},{b}"),
        ("a,b,", "{a},{b},7"),
        ("a,b,year", "{a},{b},2024"),
        ("a,b,run id", "{a},{b},7"),
        ("a,b,Total", "{a},{b},9"),
        ("a,b,c", "{a},{b},{a} pts"),
        ("a,b,c", "{a},{b},#DIV/0!"),
        ("a,b,c", "{a},{b},TRUE"),
        ("round,arm,a,b", "{half},left,{a},{b}"),
    ],
)
def test_a_column_that_may_be_an_action_is_asked_about(write, header, row):
    rewards = np.random.default_rng(0).integers(0, 9, (12, 2)) + 0.5
    rows = [row.format(n=n, half=n // 2, a=a, b=b) for n, (a, b) in enumerate(rewards, 1)]
    path = write("\n".join([header, *rows]))
    with pytest.raises(ValueError, match="--columns"):
        read_rewards(path)
    np.testing.assert_array_equal(read_rewards(path, columns=["a", "b"])[0], rewards)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b / 1,5 / 3,2 / 2,2 / 6,9", "line 5.*sum of the rows above"),
        ("round,a,b / 1,1,5 / 2,3,2 / mean,2,3.5", "line 4.*delete the row|--columns"),
        ("0,1,2 / 0.5,0.1,0.2 / 0.3,0.9,0.4", "line 1.*header"),
        ("5,20 / 0.5,0.1 / 0.3,0.9", "line 1.*header"),
        ("4.99,9.99,19.99 / 4.99,0,0 / 4.99,9.99,0", "line 1.*header"),
        ("a,b,Runde / 0.5,0.1,1 / 0.3,0.9,2 / 0.4,0.2,3", "'Runde' may hold rewards"),
        ("Zeit,a,b / 0.1,0.5,0.1 / 0.2,0.3,0.9 / 0.3,0.4,0.2", "'Zeit' may hold rewards"),
        ("anno,a,b / 1990,0.5,0.1 / 1991,0.3,0.9", "'anno' may hold rewards"),
    ],
)
def test_rows_that_are_no_rounds_are_refused(write, text, message):
    with pytest.raises(ValueError, match=message):
        read_rewards(write(text))


@pytest.mark.parametrize(
    "bundle",
    [
        *("north/south", "north and south", "north or south", "north-south", "north south"),
        *(
            "2xnorth",
            "2north",
            "2 north",
            "north x2",
            "north x 2",
            "north*2",
            "north (2)",
            "north:2",
        ),
        *(
            "nort",
            "nroth",
            "nerth",
            "northh",
            "North",
            "north.",
            "AB",
            "A/C",
            "2A",
            "all",
            "none",
            "A-C",
        ),
    ],
)
def test_a_doubtful_name_is_no_new_item(write, bundle):
    text = f"bidder,bundle,value / a,north + south,9 / b,A + B,5 / c,{bundle},7"
    with pytest.raises(ValueError, match=r"line \d, column 'bundle'.*'capacity'"):
        read_bids(write(text))
    listed = read_bids(write(f"{text} / capacity,north + south + A + B + {bundle},"))
    assert listed.market.n_items == 5


@pytest.mark.parametrize("slip", ["est", "eats", "easr", "wast", "eastt"])
def test_a_slip_in_a_short_name_is_no_new_item(write, slip):
    with pytest.raises(ValueError, match=f"line 4.*{slip!r}.*another spelling"):
        read_bids(write(f"bidder,bundle,value / a,east + west,9 / b,east + west,5 / c,{slip},7"))


@pytest.mark.parametrize(
    "items",
    [
        ["Lot 1", "Lot 2", "Lot 11", "Lot II", "Lot III"],
        ["north-700", "north-3500", "south-700", "east", "west"],
        ["zoneA", "zoneB", "g1", "g10", "3.5", "3", "5", "New York", "700MHz"],
        ["Zürich", "東京", "xbox", "x1", "x2"],
    ],
)
def test_ordinary_names_need_no_list(write, items):
    rows = [f"b{n},{item},5" for n, item in enumerate(items)]
    path = write(" / ".join(["bidder,bundle,value", f"all,{' + '.join(items)},9", *rows]))
    assert read_bids(path).market.items == tuple(items)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bidder,lot,value / a,01,9 / b,1,8", "another spelling"),
        ("bidder,lot,value / a,1-3,9 / b,2,8", "line 2.*one item or several"),
        ("bidder,bundle,value,qty / a,A,9,2", "--ignore qty"),
        ("bidder,bundle,value,Runde / a,A,9,1 / a,A,12,2", "--ignore Runde"),
        ("bidder,bundle,value,currency / a,A,9,USD / b,A,8,GBP", "--ignore currency"),
        ("bidder,bundle,value,status / a,A,9,withdrawn / b,A,8,ok", "--ignore status"),
        ("bidder,bundle,value,gone / a,A,9,yes / b,A,8,", "--ignore gone"),
        ("bidder,bundle,Price (per unit) / a,2 x A,9", "'bidder' and 'value'"),
        ("company,name,lot,value / a,x,1,9", "'company', 'name'.*--ignore"),
        ("bidder,value,A,B,C / a,9,1,0,1 / b,8,0,1,1", "--ignore C"),
        ("bidder,value,A,B,checked / a,9,1,0,yes / b,8,0,1,no", "--ignore checked"),
        ("bidder,value,A,B / a,9,x, / b,8,,ja", "--ignore B"),
        ("bidder,value,A,B,rank / a,9,1,0,1 / b,8,0,1,0", "--ignore rank"),
        ("bidder,value,A,B / capacity,,1, / a,9,1,0 / b,8,0,1", "--ignore B"),
        ("bidder,bundle,value / a,A,9 / Reserve price,A,5", "line 3.*--reserves"),
        ("bidder,bundle,value / a,A,9 / Reserve (A),A,5", "line 3.*--reserves"),
        ("bidder,bundle,value / a,A,9 / Seller,A,5", "line 3.*--reserves"),
        ("bidder,value,A,B / a,9,1,0 / b,8,0,1 / Grand Total,17,1,1", "line 4.*delete"),
        ("bidder,value,A,B / a,9,1,0 / b,8,0,1 / Total bids,17,1,1", "line 4.*delete"),
        ("bidder,bundle,value / capacity,A, / capacity,2 x A, / a,A,9", "line 3.*repeats"),
        ("bidder,bundle,value / capacity,A, / a,2 x A,9", "line 3.*than its capacity"),
        ("bidder,bundle,value / a,A, / b,A,9", "line 2.*is empty"),
    ],
)
def test_doubtful_tables_of_bids_are_refused(write, text, message):
    with pytest.raises(ValueError, match=message):
        read_bids(write(text))


@pytest.mark.parametrize(
    ("text", "flags", "welfare"),
    [
        ("bidder,bundle,value / Total Energies,A,9 / Max,B,5 / b,A + B,12", {}, 14),
        ("bidder,company,date,bundle,value,city / a,X,2024-05-01,A,9,Ulm", {}, 9),
        ("bidder,lot,value / a,Lot 1,9 / b,Lot 2,8", {}, 17),
        ("bidder,value,A / a,9,1 / b,8,1", {}, 9),
        ("bidder,value,A,B / a,9,1,1 / b,8,1,0", {"capacities": {"A": 2}}, 17),
        ("bidder,value,A,B,date / a,9,1,0,45001 / b,8,0,1,45002", {"ignore": ["date"]}, 17),
        ("bidder,bundle,value / capacity,A + 0 x B, / a,A + B,9 / b,A,8", {}, 8),
        ("bidder,bundle,value / a,A + B,9 / b,A,8", {"capacities": {"B": 0}}, 8),
        ("bidder,bundle,value / a,A/B,9 / b,A,8", {"capacities": {"A/B": 1}}, 17),
    ],
)
def test_tables_of_bids_are_read(write, text, flags, welfare):
    file = read_bids(write(text), **flags)
    assert settle(file.market, file.bids).welfare == welfare


def test_negative_bids_of_sats_cannot_win(write):
    bids = [{"bidder": n, "bids": [{"licenses": [n], "value": v}]} for n, v in enumerate([-2, 5])]
    file = read_bids(write(json.dumps(bids), "sats.json"))
    assert (file.market.n_bidders, file.ids) == (2, ((1,),))


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbooks_are_read_like_text(tmp_path):
    path = tmp_path / "Book.XLSX"
    day = datetime.date(2024, 5, 1)
    rows = [["Bids, May"], [], [None, "Date", "Bidder", "Lot", "Value"]]
    rows += [[None, day, "zoë", "1, 2", 1.234], [None, day, 7, 1, 0.1 + 0.2]]
    file = read_bids(workbook(path, rows))
    assert (file.market.bidders, file.market.items) == (("zoë", "7"), ("1", "2"))
    assert file.bids.values.tolist() == [1.234, 0.3]
    assert read_buyers(workbook(path, [[1.125], [2500]])).amounts.tolist() == [1.125, 2500]
    log = read_buyers(workbook(path, [["price", "sold"], [5, True], [9, False]]))
    assert log.sold.tolist() == [True, False]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([[["value"], [1], ["#DIV/0!"], [2]]], "line 3.*'#DIV/0!' is not a number"),
        ([[["value"], ["1,234"]]], "--decimal"),
        ([[["value"], [datetime.date(2024, 1, 5)]]], "line 2.*not a number"),
        ([[["value"], [1]], [["value"], [2]]], "name one with --sheet"),
        ([], "is empty"),
    ],
)
def test_faults_in_workbooks_are_named(tmp_path, sheets, message):
    with pytest.raises(ValueError, match=message):
        read_table(workbook(tmp_path / "t.xlsx", *sheets)).numbers("value")


@pytest.mark.parametrize(
    ("command", "rows", "key", "expected"),
    [
        ("price", [["value"], [4], [9]], "best_price", 9),
        ("regret --learner hedge --seeds 1", [["a", "b"], [1, 5], [3, 2]], "best_total", 7),
        ("solve", [["bidder", "lot", "bid"], ["ann", "A", 8], ["bob", "A", 5]], "revenue", 5),
    ],
)
def test_a_flag_names_the_sheet(tmp_path, capsys, write, command, rows, key, expected):
    line = [*command.split(), str(workbook(tmp_path / "t.xlsx", [["value"], [1]], rows)), "--json"]
    assert main([*line, "--sheet", "SHEET2"]) == 0
    assert json.loads(capsys.readouterr().out)[key] == expected
    assert main([*line, "--sheet", "May"]) == 2
    assert "no sheet 'May'; it has 'Sheet', 'Sheet1', 'Sheet2'" in capsys.readouterr().err
    assert main([*command.split(), str(write("value / 1")), "--sheet", "May"]) == 2
    assert "no use for --sheet" in capsys.readouterr().err


def test_a_file_that_is_no_workbook_is_refused(write):
    with pytest.raises(ValueError, match="not a workbook"):
        read_table(write("value / 1", "t.xlsx"))


def test_a_name_that_the_terminal_cannot_encode_does_not_lose_the_result(write):
    run = [sys.executable, "-m", "bidlab", "solve", write("bidder,lot,bid / 東京,A,9 / b,A,7")]
    done = subprocess.run(run, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert b"\\u6771" in done.stdout
    assert b"7.00" in done.stdout
