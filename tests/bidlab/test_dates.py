"""A date is read right, or refused."""

import datetime as dt

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidlab.files.buyers import read_buyers
from bidlab.files.dates import read_dates
from bidlab.files.table import parse_table

DAYS = "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y"
DAYS += "%d-%m-%Y", "%m/%d/%y", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %d. %B %Y", "%a %m/%d/%Y"
CLOCKS = "", " %H:%M:%S", "T%H:%M:%SZ", ", %I:%M:%S %p", " %H:%M:%S.%f UTC"


def read(cells, order=None):
    table = parse_table("t.csv", "date;price\n" + "".join(f"{cell};1\n" for cell in cells), None)
    return read_dates(table, 0, order, np.zeros(len(cells), int)).tolist()


def moments(days, spelling):
    return [dt.datetime.strptime(it.strftime(spelling), spelling) for it in days]


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("day", DAYS)
def test_spellings_agree_with_strptime(day, clock):
    days = [
        dt.datetime(2024, 2, 1, 0, 5),
        dt.datetime(2023, 12, 31, 12, 30),
        dt.datetime(2024, 1, 2, 17),
    ]
    assert read([it.strftime(day + clock) for it in days]) == moments(days, day + clock)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.dates(dt.date(1990, 1, 1), dt.date(2060, 1, 1)), min_size=1, max_size=4),
    st.sampled_from([*DAYS, "%d/%m/%y", "%y/%m/%d", "%y-%m-%d", "%d-%m-%y"]),
)
def test_no_dates_are_misread(days, spelling):
    try:
        found = read([it.strftime(spelling) for it in days])
    except ValueError as error:
        found = str(error)
    assert found == moments(days, spelling) or "--date-order" in found


@pytest.mark.parametrize(
    ("cells", "order", "first"),
    [
        (["01/02/2024"], "dmy", "2024-02-01"),
        (["01/02/2024"], "mdy", "2024-01-02"),
        (["01.02.2024"], "mdy", "2024-01-02"),
        (["01/02/2024", "13/02/2024"], None, "2024-02-01"),
        (["01/02/2024", "02/13/2024"], None, "2024-01-02"),
        (["2024-03-01T01:00:00+02:00"], None, "2024-02-29T23:00"),
        (["1.3.2024 1:00 -0230"], None, "2024-03-01T03:30"),
        (["March 3rd, 2024"], None, "2024-03-03"),
        (["2024-W05"], None, "2024-01-29"),
        *(
            (cells, None, "2024-03-01")
            for cells in (["2024-03"], ["03.2024"], ["Mar 2024"], ["202403"])
        ),
    ],
)
def test_an_order_is_settled(cells, order, first):
    assert read(cells, order)[0] == dt.datetime.fromisoformat(first)


@pytest.mark.parametrize("cells", [[1, 2, 2, 5], [9, 8, 7], [45300, 45100, 45200], [100, 3, 70]])
def test_periods_may_be_numbered(cells):
    assert read(cells) == cells


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "01/02/2024"], "line 3.*--date-order dmy or mdy"),
        (["13/01/2024", "01/14/2024"], "line 3.*is no date like"),
        (["2024-05-01", "13/01/2024"], "line 3"),  # a spreadsheet converted those that it could
        (["2024-02-28", "2024-02-30"], "line 3"),
        (["2024-02-28", ""], "line 3"),
        (["2024-02-28", "Total"], "line 3"),
        (["31.01", "1.02"], "line 2"),
        (["01022024"], "line 2"),
        (["9:30"], "line 2"),
        ([51, 52, 1, 2], "line 4.*start again"),
        ([52, 1, 2, 3], "start again"),
    ],
)
def test_doubtful_dates_are_refused(cells, message):
    with pytest.raises(ValueError, match=message):
        read(cells)


def test_a_workbook_has_dates_and_times(tmp_path):
    book, days = openpyxl.Workbook(), [dt.datetime(2024, 2, 1), dt.datetime(2024, 1, 2, 9, 30)]
    for row in ["when", "price", "sold"], [days[0].date(), 5, True], [days[1], 6, False]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_buyers(tmp_path / "t.xlsx").dates.tolist() == days
