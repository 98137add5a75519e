"""A flag that changes nothing is refused, and a fault in a user's code gets one line."""

import subprocess
import sys
from pathlib import Path

import pytest

import bidlab
from bidlab.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("regret lognormal --actions 3", "lognormal has no use for --actions"),
        ("regret lognormal --signed", "deals no losses, has no use for --signed"),
        ("regret oscillator --actions 3", "oscillator has no use for --actions"),
        ("regret oscillator --ranges 1,5", "oscillator has no use for --ranges"),
        ("regret coin-flips --ranges 1,5 --high 9", "--ranges has no use for --high"),
        ("regret rewards.csv --high 9", "rewards.csv has no use for --high"),
        ("price values.csv --experts myerson", "without --group has no use for --experts"),
        ("price values.csv --prices 1,5 --ratio 2", "--prices has no use for --ratio"),
        ("price values.csv --algorithm exp3", "--high: exp3 needs it"),
        ("auction spectrum_sale.toml --decimal ,", "no table"),
        ("solve sats_export.json --ignore notes", "no table"),
        ("price", "give the file. A table of"),
    ],
)
def test_a_flag_that_does_not_apply_is_refused(line, message, monkeypatch, capsys):
    monkeypatch.chdir(EXAMPLES)
    assert main(line.split()) == 2
    assert message in capsys.readouterr().err


def test_a_folder_is_no_file(tmp_path, capsys):
    assert main(["price", str(tmp_path)]) == 2
    assert capsys.readouterr().err.startswith(f"bidlab: {tmp_path}: ")


def test_a_reader_who_leaves_gets_no_complaint():
    line = [sys.executable, "-m", "bidlab", "regret", "--rounds", "5", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (b"pipe" in process.stderr.read(), process.wait()) == (False, 141)


def test_a_list_of_numbers_is_no_data():
    with pytest.raises(ValueError, match="a list stands for several runs"):
        bidlab.sweep("price", values=[1, 2, 3])


def test_the_table_says_how_to_get_the_single_scale_baselines(capsys):
    for flags, bounded in ([], False), (["--high", "100"], True):
        assert main(["price", "lognormal", "--rounds", "50", *flags]) == 0
        shown = capsys.readouterr().out
        assert ("exp3" in shown, "--high" not in shown) == (bounded, bounded)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def market(:", "cannot load faulty:market: SyntaxError"),
        ("\n1 / 0", "ZeroDivisionError: division by zero (faulty.py, line 2)"),
        ("def market(seed):\n    return {}[seed]", "KeyError: 1 (faulty.py, line 2)"),
        ("class market: pass", "with faulty:market: TypeError"),
    ],
)
def test_a_fault_in_own_code_is_placed(code, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("faulty.py").write_text(code)
    status = main(["auction", "faulty:market"])
    sys.modules.pop("faulty", None)
    assert status == 2
    assert message in capsys.readouterr().err
