import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auctions import CCA, Increment, ProfitMaxBids, simulate
from bidlab.files import read_bids, read_instance, read_market

EXAMPLE = Path(__file__).parents[2] / "examples" / "spectrum_sale.toml"
TOML = EXAMPLE.read_text(encoding="utf-8")
TEXTS = {"toml": TOML, "json": json.dumps(tomllib.loads(TOML), indent=1)}


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markets")

    def write(text, suffix="toml"):
        (path := folder / f"market.{suffix}").write_text(text, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize("suffix", TEXTS)
def test_the_example_is_read(write, suffix):
    instance = read_instance(write(TEXTS[suffix], suffix))
    market = instance.market
    assert market.bidders == ("incumbent", "entrant", "regional", "port")
    assert market.groups == ((0, 1), (2, 3))
    assert market.reserves.tolist() == [5, 2, 5, 2]
    assert (market.ceilings[0].tolist(), market.max_units[2]) == ([1, 3, 1, 3], 3)
    assert [bidder.value(market.capacities) for bidder in instance.bidders] == [150, 104, 88, 18]
    assert instance.optimum().values.tolist() == [128, 104, 16, 14]
    assert instance.start_prices is None


def test_the_example_can_be_auctioned():
    mechanism = CCA(Increment(6.0), supplementary=ProfitMaxBids(200))
    assert simulate(mechanism, read_instance(EXAMPLE), seed=0).efficiency == 1


def test_start_prices_are_read(write):
    path = write(TOML.replace("reserve =", "start_price ="))
    assert read_instance(path).start_prices.tolist() == [5, 2, 5, 2]


def test_the_users_reserves_replace_the_files(write):
    market = read_instance(EXAMPLE, reserves={"south-700": 9}).market
    assert market.reserves.tolist() == [5, 2, 9, 2]
    instance = read_instance(write(TOML.replace("reserve =", "start_price =")), reserves=3)
    assert instance.start_prices.tolist() == [5, 3, 5, 3]
    with pytest.raises(ValueError, match="the reserves name 'pen'"):
        read_instance(EXAMPLE, reserves={"pen": 9})


@pytest.mark.parametrize("escape", [r"\u001b", r"\u009b", r"\r", r"\ud800"])
@pytest.mark.parametrize("suffix", TEXTS)
def test_escapes_cannot_hide_a_control_character(write, suffix, escape):
    name = {"toml": ("bidders.port", 'bidders."p{}"'), "json": ('"port"', '"p{}"')}[suffix]
    with pytest.raises(ValueError, match=r"control character|not valid TOML") as refusal:
        read_instance(write(TEXTS[suffix].replace(name[0], name[1].format(escape)), suffix))
    assert str(refusal.value).isprintable()


def test_a_live_market_needs_no_values(write):
    path = write("version = 1\n[items]\npen = 2\n[bidders.ann]\nmax_units = 1\n")
    assert read_market(path).max_units.tolist() == [1]
    with pytest.raises(ValueError, match=r"toml: bidders\.ann: a simulated bidder needs"):
        read_instance(path)
    with pytest.raises(ValueError, match="not a bid file"):
        read_bids(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "version: this bidlab reads up to 1"),
        ("max_units", "max_unit", "bidders.regional.max_unit: there is no such key"),
        ("value = 128", "value = -128", "bidders.incumbent.xor[1].value: "),
        ("value = 41", "value = nan", "bidders.entrant.xor[1].value: "),
        ("value = 41", 'value = "41"', "bidders.entrant.xor[1].value: "),
        ("capacity = 3", "capacity = 2.5", "items.north-3500.capacity: "),
        ("north-3500 = 2,", "north-3500 = 4,", "bidders.incumbent.xor[2]: only 3 of 'north-3500'"),
        ("north-3500 = 14", "nord = 14", "bidders.port.unit_demand.nord: there is no item 'nord'"),
        ('south = ["south-700"', 'south = ["s"', "groups.south[0]: there is no item 's'"),
    ],
)
def test_faults_are_named_with_their_key(write, old, new, message):
    with pytest.raises(ValueError, match=re.escape(f"market.toml: {message}")):
        read_instance(write(TOML.replace(old, new, 1)))


@pytest.mark.parametrize("suffix", TEXTS)
@settings(max_examples=150)
@given(data=st.data())
def test_a_damaged_file_gives_the_right_market_or_an_error_with_a_place(write, suffix, data):
    text = TEXTS[suffix]
    at = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.sampled_from(["?", "\0", '"', "\n", "x", "]", "{", ",", " "]))
    try:
        instance = read_instance(write(text[:at] + junk + text[at:], suffix))
    except ValueError as error:
        assert re.search(r"line \d+|(json|toml): .+: ", str(error))  # noqa: PT017
    else:
        assert instance.optimum().values.tolist() == [128, 104, 16, 14]
