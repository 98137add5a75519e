import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import bidlab
from auctions import CCA, Increment, sats, simulate
from bidlab.runs import own_parts
from bidlab.runs.own_parts import fingerprint
from bidlab.runs.plan import make_plan
from bidlab.runs.runner import execute
from bidlab.runs.store import Store
from bidlab.runs.sweep_file import read_plan
from bidlab.slots import part_name

QUICK = {"domain": "srvm", "mechanism": "cca", "clock_rounds": 5}
SALE = "version = 1\nitems.pen = 1\nbidders.ann.additive.pen = {}\nbidders.bob.additive.pen = 3\n"


@dataclass
class Scaling:
    factor: float

    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        if clock.round == 0:
            return 1.0
        return clock.prices[-1] * np.where(clock.excess_demand[-1] > 0, self.factor, 1)


def stored(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("seed-*.json")}


def test_the_same_sweep_again_does_only_what_is_missing(tmp_path):
    first = bidlab.sweep("auction", **QUICK, seeds="1-3", out=tmp_path)
    before = stored(tmp_path)
    second = bidlab.sweep("auction", **QUICK, seeds="1-4", out=tmp_path)

    assert len(stored(tmp_path)) == 4
    assert before.items() < stored(tmp_path).items()
    assert second[:3].equals(first)
    assert bidlab.load(tmp_path).equals(second)


def test_a_stored_run_is_open_json_with_its_settings_seed_and_versions(tmp_path):
    bidlab.sweep("auction", **QUICK, seeds=9, out=tmp_path)
    (path,) = stored(tmp_path)
    run = json.loads(path.read_text())

    assert (run["format"], run["version"], run["seed"]) == ("bidlab-run", 2, 9)
    assert run["bidlab"] == version("bidlab")
    assert QUICK.items() < run["settings"].items()


def test_changed_settings_neither_reuse_nor_overwrite(tmp_path):
    bidlab.sweep("auction", **QUICK, out=tmp_path)
    before = stored(tmp_path)
    changed = bidlab.sweep("auction", **QUICK | {"clock_rounds": 7}, out=tmp_path)

    assert changed["demand_queries"].tolist() == [7]
    assert before.items() < stored(tmp_path).items()


def test_other_spellings_of_a_setting_are_the_same_run():
    grids = [
        QUICK,
        QUICK | {"domain": "SRVM", "clock_rounds": "5", "mechanism": CCA, "groups": True},
    ]
    assert len(make_plan("auction", grids, [1])) == 1


@pytest.mark.parametrize(("what", "label"), [("VERSION", "9.0"), ("SOURCES", "#9.0")])
def test_another_bidlab_shares_no_runs(tmp_path, monkeypatch, what, label):
    bidlab.sweep("auction", **QUICK, out=tmp_path)
    older = make_plan("auction", [QUICK], [1])
    monkeypatch.setattr(f"bidlab.runs.variant.{what}", "9.0")
    bidlab.sweep("auction", **QUICK, out=tmp_path)

    assert bidlab.load(tmp_path)["setting"].str.endswith(label).sum() == 1
    assert len(stored(tmp_path)) == 2
    with pytest.raises(ValueError, match="has other code"):
        next(execute(older))


def test_the_digest_of_bidlab_covers_all_code_but_what_only_shows(tmp_path, monkeypatch):
    files = [
        tmp_path / each for each in ("auctions/a/b.py", "bidlab/files/table.py", "bidlab/a/view.py")
    ]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text("x = 1")
    origin = lambda package: SimpleNamespace(origin=tmp_path / package / "__init__.py")  # noqa: E731
    monkeypatch.setattr(own_parts, "find_spec", origin)
    digests = [own_parts.digest_sources()]
    for file in files:
        file.write_text("x = 2")
        digests.append(own_parts.digest_sources())
    assert len({*digests[:3]}) == 3
    assert digests[2] == digests[3]


def test_own_code_is_not_loaded_on_another_python(monkeypatch):
    named, own = (make_plan("auction", [QUICK | x], 1) for x in ({}, {"price_rule": Scaling(2)}))
    monkeypatch.setattr("bidlab.runs.variant.PYTHON", "4.0")
    assert next(execute(named)).record
    with pytest.raises(ValueError, match=r"a worker has 4\.0"):
        next(execute(own))


@pytest.mark.parametrize(
    "edit",
    [
        ('"revenue": ', '"revenue": 1'),
        ('"efficiency"', '"e"'),
        ('"domain"', '"d"'),
        ('"digest"', '"d"'),
    ],
)
def test_an_edited_run_is_named_and_redone(tmp_path, edit):
    first = bidlab.sweep("auction", **QUICK, out=tmp_path)
    (path,) = stored(tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()), indent=1))
    assert bidlab.load(tmp_path).equals(first)  # only its layout has changed
    path.write_text(path.read_text().replace(*edit))

    with pytest.raises(ValueError, match=r"seed-1\.json was edited or damaged"):
        bidlab.report(tmp_path)
    assert bidlab.sweep("auction", **QUICK, out=tmp_path)["revenue"].equals(first["revenue"])


@pytest.mark.parametrize("key", ["efficiency", "seconds", "settings", "experiment"])
def test_an_edited_run_of_an_earlier_release_is_named(tmp_path, key):
    shutil.copytree(Path(__file__).parents[1] / "stored/0.2.0/runs", tmp_path / "runs")
    path = min(tmp_path.glob("runs/auction-*/seed-1.json"))
    path.write_text(path.read_text().replace(f'"{key}"', '"other"'))
    with pytest.raises(ValueError, match=f"{path.parent.name}.seed-1.json was edited"):
        bidlab.report(tmp_path / "runs")


def test_a_damaged_file_is_named_by_a_report_and_redone_by_a_sweep(tmp_path):
    bidlab.sweep("auction", **QUICK, out=tmp_path)
    (path,) = stored(tmp_path)
    path.write_text(path.read_text()[:200])

    with pytest.raises(ValueError, match=r"seed-1\.json is not a readable"):
        bidlab.load(tmp_path)
    bidlab.sweep("auction", **QUICK, out=tmp_path)
    assert len(bidlab.load(tmp_path)) == 1


def test_a_file_counts_by_its_content_and_not_by_its_folder(tmp_path):
    out, file = tmp_path / "runs", tmp_path / "sale.toml"
    for value in (5, 8):
        file.write_text(SALE.format(value))
        assert bidlab.sweep("auction", domain=file, mechanism="cca", out=out)["welfare"][0] == value
    before = stored(out)
    bidlab.sweep("auction", domain=file.rename(out / "sale.toml"), mechanism="cca", out=out)

    assert stored(out) == before
    assert bidlab.load(out)["problem"].nunique() == 2


def test_a_file_travels_with_the_plan(tmp_path):
    (file := tmp_path / "sale.toml").write_text(SALE.format(5))
    plan = make_plan("auction", [{"domain": file, "mechanism": "cca"}], [1])
    file.unlink()
    assert next(execute(plan)).record["welfare"] == 5


def test_a_failure_is_stored_while_the_others_go_on_and_is_tried_again(tmp_path, monkeypatch):
    def fussy(instance):
        if instance.seed == 2 and "MENDED" not in os.environ:
            raise ArithmeticError("not this\none")
        return CCA(Increment(5.0), clock_rounds=3)

    sweep = {"domain": "srvm", "mechanism": fussy, "seeds": "1-3", "out": tmp_path}
    with pytest.warns(UserWarning, match="1 of 3 runs failed"):
        bidlab.sweep("auction", **sweep)
    assert bidlab.load(tmp_path)["error"].dropna().to_dict() == {1: "ArithmeticError: not this one"}
    assert "in fussy" in next(tmp_path.rglob("*.failed.json")).read_text()

    monkeypatch.setenv("MENDED", "1")
    bidlab.sweep("auction", **sweep)
    assert sorted(path.name for path in stored(tmp_path)) == [f"seed-{n}.json" for n in (1, 2, 3)]


def test_two_jobs_give_the_results_of_one_in_order_though_a_run_kills_its_worker():
    def deadly(instance):
        if instance.seed == 3:
            os._exit(9)
        return CCA(Increment(5.0), clock_rounds=5)

    plan = make_plan("auction", [{"domain": "srvm", "mechanism": deadly}], range(1, 8))
    runs = list(execute(plan, jobs=2))

    assert [run.seed for run in runs] == list(range(1, 8))
    assert "the worker died" in runs.pop(2).error
    for run in runs:
        expected = simulate(
            CCA(Increment(5.0), clock_rounds=5), sats.load("srvm", run.seed), run.seed
        )
        assert run.record["payments"] == expected.payments.tolist()


def test_runs_are_stored_as_they_finish_and_tasks_are_drawn_late(tmp_path):
    runs = execute(make_plan("auction", [QUICK], range(10**5)), Store(tmp_path))
    for count in (1, 2):
        next(runs)
        assert len(stored(tmp_path)) == count


def test_own_rules_and_mechanisms_are_compared_with_named_ones(tmp_path):
    rules = {"mechanism": "cca", "price_rule": ["increment", Scaling(2), Scaling(3)]}
    whole = {"name": "mine", "mechanism": CCA(Scaling(2))}
    runs = bidlab.sweep("auction", rules, whole, domain="gsvm", seeds="1-2", out=tmp_path)

    by_setting = runs.groupby("setting")["efficiency"].apply(list)
    direct = [simulate(CCA(Scaling(2)), sats.load("gsvm", s), s).efficiency for s in (1, 2)]
    assert by_setting["mine"] == by_setting["CCA, price rule Scaling(factor=2)"] == direct
    assert by_setting["CCA, price rule Scaling(factor=3)"] != direct
    assert "Scaling(factor=3)" in bidlab.report(tmp_path).page.read_text()


def test_an_own_part_is_not_taken_for_the_name_that_it_resembles():
    own = CCA(Increment(0.1), activity_rules=[], payments="pay-as-bid", clock_rounds=1_000_000)
    assert part_name(own) == "CCA"
    runs = bidlab.sweep("auction", **QUICK | {"mechanism": ["cca", own]})
    assert runs["setting"].nunique() == runs["revenue"].nunique() == 2


def test_renaming_costs_no_run(tmp_path):
    bidlab.sweep("auction", **QUICK, name="draft", out=tmp_path)
    before = stored(tmp_path)
    bidlab.sweep("auction", **QUICK, name="final", out=tmp_path)

    assert stored(tmp_path) == before
    assert bidlab.load(tmp_path)["setting"].tolist() == ["final"]


def test_a_sweep_leaves_an_edited_name_alone(tmp_path):
    bidlab.sweep("auction", **QUICK, name="draft", out=tmp_path)
    next(tmp_path.glob("*/name.txt")).write_text("by hand")
    for name in ("draft", "final"):
        bidlab.sweep("auction", **QUICK, name=name, out=tmp_path)
        assert bidlab.load(tmp_path)["setting"].tolist() == ["by hand"]


OWN_CODE = """
import dataclasses, functools, numpy as np
STEP, WORDS = 2, {"a", "b", "c", "d"}
def helper(x): return STEP * x + len(WORDS)
class Base:
    def start(self): return 1
@dataclasses.dataclass
class Rule(Base):
    weights: object
    def local(self) -> int:
        class Inner:
            size: int = 1
        return Inner.size
    limit = 7
    @property
    def size(self): return [helper(each) for each in self.weights]
    @functools.cached_property
    def total(self): return super().start() + Rule.limit
rule = Rule(np.array([1.0, 4.0]))
"""


def fingerprint_of(code):
    exec(code, namespace := {"__name__": "__main__"})
    return fingerprint(namespace["rule"])


@pytest.mark.parametrize(
    "edit",
    [("STEP *", "STEP +"), ("= 2,", "= 3,"), ("return 1", "return 0"), ("7", "8"), ("4.", "5.")],
)
def test_an_edit_to_own_code_changes_its_fingerprint(edit, monkeypatch):
    monkeypatch.delattr(sys.modules["__main__"], "__file__", raising=False)  # as in a notebook
    assert fingerprint_of(OWN_CODE) == fingerprint_of("# a comment\n" * 300 + OWN_CODE)
    assert fingerprint_of(OWN_CODE) != fingerprint_of(OWN_CODE.replace(*edit))


def test_a_fingerprint_is_the_same_in_every_process_and_own_modules_travel(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_CODE)
    script = (
        "import mine, pickle; from bidlab.runs.own_parts import Parcel, fingerprint\n"
        "open('packed', 'wb').write(pickle.dumps(Parcel(mine.rule)))\n"
        "print(fingerprint(mine.rule))"
    )

    def output(code, hash_seed):
        env = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env)

    assert output(script, "1") == output(script, "2")
    (tmp_path / "mine.py").unlink()
    assert output(
        "import pickle; print(pickle.load(open('packed', 'rb')).open().total)", "3"
    ).split() == [b"8"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"domain": ["srvm", "srvn"]}, "neither a file nor"),
        ({"clock_round": 5}, "clock_round"),
        ({"increment": []}, "increment: the list of values is empty"),
        ({"price_rule": Scaling}, "the class needs arguments"),
        ({"ml_price_rule": Scaling(2)}, "cca has no use for ml_price_rule"),
        ({"price_rule": Scaling(2), "low": 1}, r"Scaling\(factor=2\) has no use for low"),
        ({"price_rule": "os:abort"}, "is none of increment"),
        ({"increment": range(1, 200), "clock_rounds": range(1, 200)}, "at most 10,000"),
        ({"seeds": [1, -1]}, "cannot read the seeds"),
        ({"jobs": 2, "scheduler": "unused"}, "not both"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_stored(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        bidlab.sweep("auction", **QUICK | settings, out=tmp_path / "runs")
    assert not (tmp_path / "runs").exists()


SWEEP_FILE = """version = 1
experiment = "auction"
seeds = "1-3"

[settings]
domain = ["gsvm", "sale.toml"]
clock-rounds = 10

[[compare]]
name = "plain"
mechanism = "cca"

[[compare]]
clock_rounds = [5, 6]
"""


def test_a_sweep_file_crosses_shared_settings_with_each_entry(tmp_path):
    (tmp_path / "sale.toml").write_text(SALE.format(5))
    (tmp_path / "sweep.toml").write_text(SWEEP_FILE)
    plan = read_plan(tmp_path / "sweep.toml")

    found = {
        (each.name, *map(each.identity.settings.get, ("domain", "mechanism", "clock_rounds")))
        for each in plan.variants.values()
    }
    assert plan.seeds == [1, 2, 3]
    assert found == {
        (name, domain, mechanism, rounds)
        for domain in ("gsvm", "sale.toml")
        for name, mechanism, rounds in [
            ("plain", "cca", 10),
            (None, "mlhca", 5),
            (None, "mlhca", 6),
        ]
    }


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("clock-rounds", "clock-round"), "toml: settings.clock-round: there is no such setting"),
        (('"cca"', '"ccb"'), r"toml: compare\[0\].mechanism: 'ccb' is none of"),
        (("1-3", "3-1"), "toml: seeds: the seed range 3-1 runs backwards"),
        (("[5, 6]", "[5, 0]"), r"toml: compare\[1\]: clock_rounds must be"),
        (('"auction"', '"auctions"'), "toml: experiment"),
    ],
)
def test_a_mistake_in_a_sweep_file_names_its_line(tmp_path, edit, message):
    (tmp_path / "sweep.toml").write_text(SWEEP_FILE.replace("sale.toml", "srvm").replace(*edit))
    with pytest.raises(ValueError, match=message):
        read_plan(tmp_path / "sweep.toml")


def test_the_example_sweep_file_is_valid():
    assert len(read_plan(Path(__file__).parents[2] / "examples" / "mechanisms.toml")) > 1
