import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidlab.files import table as table_module
from bidlab.files.table import read_table

VALUES = [1200.5, 3.25, 1234567.0]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.csv"

    def read(text, **options):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(path, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "item,value\na,1200.5\nb,3.25\nc,1234567",
        "\ufeffITEM , Value \r\na, 1200.5\r\n\r\nb, 3.25\r\n,\r\nc, 1.234567e6\r\n",
        "item;value\ra;1200,5\rb;3,25\rc;1234567\r",
        "Sales, May\nShop, London\nitem;value\na;1.200,50 €\nb;3,25 €\nc;1.234.567,00 €\n",
        'Report,\n,\nitem,value\na,"$1,200.50"\nb,$3.25\nc,"$1,234,567"\n',
        "item\tvalue\na\t1\u00a0200,5\nb\t3,25\nc\t1\u202f234\u202f567\n",
        "sep=;\nitem;value;\na;CHF 1'200.5;\nb;CHF 3.25;\nc;CHF 1'234'567;\n",
        "item,value\na,1200.5,\nb,3.25,\nc,1234567,\n",
        "item,value,\na,1200.5\nb,3.25\nc,1234567\n",
        ",value\n0,1200.5\n1,3.25\n2,1234567\n",
        "Seed,5\nitem,value,note\na,1200.5,x;y\nb,3.25,x;y\nc,1234567,x;y\n",
        "value\n1200,5\n3,25\n1234567\n",
        "value\n1200,50\n3,25\n1234567,00\n",
        "My sales\nvalue\n1,200.5\n3.25\n1,234,567\n",
        'value\n"1,200.5"\n3.25\n"12,34,567"\n',
        "# value\n1200.5\n3.25\n1234567\n",
        "value,\n1200.5,\n3.25,\n1234567,\n",
        "value,1,2\n1200.5,0,1\n3.25,1,0\n1234567,1,1\n",
    ],
)
def test_untidy_files_give_the_clean_result(read, text):
    assert read(text).numbers("value").tolist() == VALUES


@pytest.mark.parametrize(
    "text",
    [
        "1200.5\n3.25\n1234567\n",
        "1200.5,a\n3.25,b\n1234567,c\n",
        "Title\n\n1200,5;1\n3,25;0\n1234567;1\n",
        "Title,\n1200.5,1\n3.25,0\n1234567,1\n",
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(read, text):
    table = read(text)
    assert not table.layout.header
    assert table.numbers(0).tolist() == table.numbers("1").tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("a;value\nx;1.234\ny;12\n", [1.234, 12], [1234, 12]),
        ('a,value\nx,"1,234"\ny,12\n', [1234, 12], [1.234, 12]),
        ("value\n1,234\n2,500\n", [1234, 2500], [1.234, 2.5]),
        ("12,5\n3,25\n", [5, 25], [12.5, 3.25]),
    ],
)
def test_ambiguous_numbers_need_the_decimal_mark(read, text, point, comma):
    with pytest.raises(ValueError, match=r"line \d.*--decimal"):
        read(text).numbers(0 if text[0] == "v" else 1)
    for decimal, expected in {".": point, ",": comma}.items():
        table = read(text, decimal=decimal)
        assert table.numbers(len(table.names) - 1).tolist() == expected


def test_only_the_columns_that_are_read_settle_the_decimal_mark(read):
    assert read("a;b\n1.234;0,5\n").matrix().tolist() == [[1234, 0.5]]
    for text in ("a;b\n1.234;0,5\n", "a;b\n1.234;01.05\n", 'a,b\n1.234,"0,5"\n'):
        with pytest.raises(ValueError, match="two readings"):
            read(text).numbers("a")
    assert read("a,b\n1.234,7\n").numbers("a").tolist() == [1.234]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("item,value\n", "no rows of data"),
        ("value\n1\n".encode("utf-16-le"), "line 1: remove the control character"),
        ("value", "no rows of data"),
        (b"item,value\n\xe9,1\n", "line 2: this is not UTF-8"),
        ("item,value\na,n/a\nb,2\nc,3\n", "line 2, column 'value': 'n/a' is not a number"),
        ("item,value\na,unknown\nb,2\nc,3\n", "line 2, column 'value': 'unknown' is not"),
        ("value\nabout 5\n2\n3\n", "line 2, column 'value': 'about 5' is not"),
        ("value\nNaN\n2\n3\n", "line 2, column 'value': 'NaN' is not"),
        ("item,value\na,1\n\nb,\n", "line 4, column 'value': the cell is empty"),
        ("value\n1\n1e999\n", "line 3, column 'value': '1e999' is too large"),
        ("value\n1\n10²\n", "line 3, column 'value': '10²' is not"),
        ("value\n1\n5%\n", "line 3, column 'value': '5%' is not"),
        ("value\n$1\n€2\n", "line 3, column 'value': '€2' is in another currency"),
        ("a;value\nx;1.5\ny;2,5\n", "line 3, column 'value': '2,5' is not a number if"),
        ("item,value\na,12,5\nb,3,25\n", "line 2: expected 2 cells, found 3"),
        ("value,sold,note\n1,1,\n2,0,\n12,5,1,\n", "line 4: expected 3 cells, found 4"),
        ("item,value,n\na,1,1\nb,2,1\nc,3", "line 4: expected 3 cells, found 2"),
        ('item,value\na,1\n"b,2\nc,3\n', "line 3: a quote"),
        ("value,Value\n1,2\n", "2 columns named 'value'"),
        ("item,price\na,2\n", "no column 'value'; it has the columns 'item', 'price'"),
    ],
)
def test_faults_are_named_with_their_line(read, text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(text).numbers("value")


def test_labels_are_numbered_by_first_appearance(read):
    codes, labels = read("who,n\nzo\u00eb,1\nann,2\nzoe\u0308,3\n").labels("who")
    assert (codes.tolist(), labels) == ([0, 1, 0], ["zo\u00eb", "ann"])
    with pytest.raises(ValueError, match=r"line 3.*another spelling of 'ann'"):
        read("who,n\nann,1\nAnn,2\n").labels("who")


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(table_module, "MAX_CELLS", 5)
    with pytest.raises(ValueError, match="limit of 5 cells"):
        read("a,b\n1,2\n3,4\n5,6\n")


@pytest.mark.parametrize("quote", ["", '"'])
def test_long_tables_are_read_like_python_reads_numbers(read, quote):
    values = np.random.default_rng(0).lognormal(0, 9, (30_000, 2))
    values[:, 0] = [
        round(value % 2e6 - 1e6, n % 6) for n, value in enumerate(values[:, 0].tolist())
    ]
    text = "".join(f"{quote}{a!r}{quote},{b!r}\n" for a, b in values.tolist())
    np.testing.assert_array_equal(read("a,b\n" + text).matrix(), values)
    with pytest.raises(ValueError, match="line 30003, column 'b'"):
        read(f"a,b\n{text}\n1,x\n").matrix()


def test_errors_far_down_a_long_file_have_the_right_line(read):
    with pytest.raises(ValueError, match="line 250002,"):
        read("value\n" + "1.5\n" * 250_000 + "x\n").numbers(0)


@given(
    cents=st.lists(st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=2), min_size=1),
    separator=st.sampled_from(",;\t"),
    marks=st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("", ",")]),
    currency=st.sampled_from(["{}", "${}", "{} €"]),
    top=st.sampled_from(["a|b\n", "Title\n\nA|B\n", "Title|\na|b\n", ""]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_any_mix_of_conventions_is_read(read, cents, separator, marks, currency, top, newline):
    def spell(amount):
        digits = f"{amount / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
        cell = currency.format(digits)
        return f'"{cell}"' if separator in cell else cell

    rows = [separator.join(map(spell, row)) for row in cents]
    table = read(top.replace("|", separator) + newline.join(rows))
    np.testing.assert_array_equal(table.matrix(), np.array(cents) / 100)
