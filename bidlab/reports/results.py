"""Runs grouped by experiment, problem and setting, with their means and paired tests."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from _bidlab.storage import PathLike
from bidlab import catalogue
from bidlab.reports.labels import Facts, Label, label_all
from bidlab.reports.statistics import Mean, Paired, holm, paired
from bidlab.reports.view import Measure, View
from bidlab.runs.records import Identity, Run, RunRecord
from bidlab.runs.store import Store

ALL_PAIRS_UP_TO = 6  # settings on one problem; more are each tested against the first

Trim = Callable[[RunRecord, View, bool], RunRecord]  # is told whether a run is its setting's first


class Comparison(NamedTuple):
    """One setting less another, on one problem and measure."""

    problem: str
    setting: str
    against: str
    measure: str
    test: Paired
    adjusted_p: float  # for all the tests of this problem and measure


class Results:
    """One experiment's `runs` by label and seed, and their measures' `values` likewise."""

    def __init__(self, found: dict[Identity, list[Run]], names: dict[Identity, Any]) -> None:
        self.experiment = next(iter(found)).experiment
        self.view: View = catalogue.experiment(self.experiment, "view").VIEW
        self.runs: dict[Label, dict[int, Run]] = defaultdict(dict)
        self.facts: dict[Label, Facts] = {}
        self.values: dict[Label, dict[str, dict[int, float]]] = defaultdict(dict)
        labels = label_all(names, self.view)
        for identity, runs in found.items():
            whole, facts = labels[identity.key]
            for run in runs:
                part = (run.record or {}).get("part")
                label = Label(f"{whole.problem}, {part}", whole.setting) if part else whole
                self.facts[label] = facts
                self._add(label, run)

    def _add(self, label: Label, run: Run) -> None:
        if (twin := self.runs[label].get(run.seed)) and twin.record:  # with other details
            run = twin if run.record is None else replace(run, record=twin.record | run.record)
        self.runs[label][run.seed] = run
        try:
            for key, value in () if run.record is None else self.view.measure(run.record):
                self.values[label].setdefault(key, {})[run.seed] = value
        except (KeyError, TypeError, ValueError) as error:  # older files carry no digest
            place = f"{run.identity.key}/seed-{run.seed}.json"
            raise ValueError(f"{place} was edited or damaged: see {error}") from None

    def __iter__(self) -> Iterator[tuple[Label, Run]]:
        return ((label, runs[seed]) for label, runs in self.runs.items() for seed in sorted(runs))

    def records(self) -> list[RunRecord]:
        """Return the finished runs' records, each with its `problem`, `setting` and `facts`."""
        tags = {label: label._asdict() | {"facts": facts} for label, facts in self.facts.items()}
        return [run.record | tags[label] for label, run in self if run.record is not None]

    def means(self) -> dict[Label, dict[str, Mean]]:
        """Return the mean of each measure, by label."""
        return {
            label: {key: Mean(by_seed.values()) for key, by_seed in measures.items()}
            for label, measures in self.values.items()
        }

    def comparisons(self, baseline: str | None = None) -> Iterator[Comparison]:
        """Test the settings of each problem against each other, or against `baseline`."""
        for key, measure in self.view.measures.items():
            problems: dict[str, dict[Label, dict[int, float]]] = defaultdict(dict)
            for label, measures in self.values.items():
                if measure.tested and key in measures:
                    problems[label.problem][label] = measures[key]
            for values in problems.values():
                pairs = self._pairs(list(values), measure, baseline)
                tests = {(a, b): paired(values[a], values[b]) for b, a in pairs}
                tests = {pair: test for pair, test in tests.items() if test.difference.count}
                adjusted = holm([test.p for test in tests.values()])
                for ((a, b), test), p in zip(tests.items(), adjusted, strict=True):
                    yield Comparison(a.problem, a.setting, b.setting, key, test, p)

    def _pairs(self, labels: list[Label], measure: Measure, baseline: str | None) -> Iterable[Any]:
        if measure.control is not None:
            key, control = measure.control
            others = {label: repr(self.facts[label] | {key: None}) for label in labels}
            twins = {others[each]: each for each in labels if self.facts[each].get(key) == control}
            return ((twin, it) for it in labels if (twin := twins.get(others[it], it)) != it)
        if baseline is None and len(labels) <= ALL_PAIRS_UP_TO:
            return combinations(labels, 2)
        first = labels[0] if baseline is None else Label(labels[0].problem, baseline)
        return ((first, each) for each in labels if first in labels and each != first)


def read_results(folder: PathLike, trim: Trim | None = None) -> list[Results]:
    """Return the results in a folder, one for each experiment."""
    if not (store := Store(folder)).folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    if not (results := gather(store, store.name, trim)):
        raise ValueError(f"{folder} holds no runs; store some with --out {folder}")
    return results


def gather(
    runs: Iterable[Run],
    name_of: Callable[[Identity], str | None],
    trim: Trim | None = None,
    sort: bool = True,
) -> list[Results]:
    """Group runs. `trim` cuts each record down as it is read, so that few paths are in memory."""
    identities, views, whole = dict[str, Identity](), dict[str, View](), set[tuple]()
    found: dict[str, dict[Identity, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in (part for each in runs for part in each.parts()):
        one, record = identities.setdefault(run.identity.key, run.identity), run.record
        view = views[one.experiment] = catalogue.experiment(one.experiment, "view").VIEW
        if trim is not None and record is not None:
            record = trim(record, view, (key := (one.key, record.get("part"))) not in whole)
            whole.add(key)
        found[one.experiment][one].append(replace(run, identity=one, record=record))
    results = []
    for experiment in (each for each in catalogue.EXPERIMENTS if each in found):
        ours, view = found[experiment], views[experiment]
        order = sorted(ours, key=lambda one: _rank(one, view)) if sort else list(ours)
        results.append(Results({one: ours[one] for one in order}, {o: name_of(o) for o in order}))
    return results


def scalars(record: RunRecord, *_: Any, keep: Container[str] = ()) -> RunRecord:
    """Return a record without its lists, but for those to `keep`."""
    return {k: v for k, v in record.items() if k in keep or not isinstance(v, list | dict)}


def _rank(identity: Identity, view: View) -> list[tuple[int, float, str]]:
    """Order by problem, then method, then the rest; defaults first, and numbers by size."""
    keys = [*view.keys("problem"), view.method, *view.keys("method"), *view.keys("detail")]
    return [
        (1, each, "") if isinstance(each, int | float) else (2 * (each is not None), 0, str(each))
        for each in map(identity.settings.get, keys)
    ]
