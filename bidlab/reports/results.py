"""Runs grouped by experiment, problem and setting."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from _bidlab.storage import PathLike
from bidlab.reports.labels import Label, label_all
from bidlab.reports.measures import VIEWS, View
from bidlab.reports.statistics import Mean, Paired, holm, paired
from bidlab.runs.records import Record
from bidlab.runs.runs import Experiment, Identity, Run
from bidlab.runs.store import Store

ALL_PAIRS_UP_TO = 6  # settings on one problem; more are each tested against the first

Trim = Callable[[Record, View, bool], Record]  # is told whether a run is its setting's first


@dataclass(frozen=True)
class Comparison:
    """One setting less another, on one problem and measure."""

    problem: str
    setting: str
    against: str
    measure: str
    test: Paired
    adjusted_p: float  # for all the tests of this problem and measure


@dataclass(frozen=True)
class Results:
    """One experiment's runs, by label and seed."""

    experiment: Experiment
    runs: dict[Label, dict[int, Run]] = field(repr=False)

    @property
    def view(self) -> View:
        """How the records are read."""
        return VIEWS[self.experiment]

    def __iter__(self) -> Iterator[tuple[Label, Run]]:
        return ((label, run) for label, runs in self.runs.items() for run in runs.values())

    def records(self) -> list[Record]:
        """Return the finished runs' records, each with its `problem` and `setting`."""
        return [run.record | label._asdict() for label, run in self if run.record is not None]

    def values(self) -> dict[Label, dict[str, dict[int, float]]]:
        """Return the finished runs' measures, by label, measure and seed."""
        values: dict[Label, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
        for label, run in self:
            for key, value in () if run.record is None else self.view.measure(run.record):
                values[label][key][run.seed] = value
        return values

    def means(self) -> dict[Label, dict[str, Mean]]:
        """Return the mean of each measure, by label."""
        return {
            label: {key: Mean(by_seed.values()) for key, by_seed in measures.items()}
            for label, measures in self.values().items()
        }

    def comparisons(self, baseline: str | None = None) -> list[Comparison]:
        """Test the settings of each problem against each other, or against `baseline`."""
        problems: dict[str, dict[str, Any]] = defaultdict(dict)
        for label, measures in self.values().items():
            problems[label.problem][label.setting] = measures
        found = []
        for problem, values in problems.items():
            pairs = _pairs(list(values), baseline)
            for key in (key for key, measure in self.view.measures.items() if measure.tested):
                tests = {(a, b): paired(values[a][key], values[b][key]) for b, a in pairs}
                tests = {pair: test for pair, test in tests.items() if test.difference.count}
                adjusted = holm([test.p for test in tests.values()])
                for (pair, test), p in zip(tests.items(), adjusted, strict=True):
                    found.append(Comparison(problem, *pair, key, test, p))
        return found


def read_results(folder: PathLike, trim: Trim | None = None) -> list[Results]:
    """Return the results in a folder, one for each experiment."""
    store = Store(folder)
    if not store.folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    if not (results := gather(store, store.name, trim)):
        raise ValueError(f"{folder} holds no runs; store some with --out {folder}")
    return results


def gather(
    runs: Iterable[Run], name_of: Callable[[Identity], str | None], trim: Trim | None = None
) -> list[Results]:
    """Group runs. `trim` cuts each record down as it is read, so that few paths are in memory."""
    identities: dict[str, Identity] = {}
    by_key: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        identity = identities.setdefault(run.identity.key, run.identity)
        record, earlier = run.record, by_key[identity.key]
        if trim is not None and record is not None:
            first = not any(each.record for each in earlier)
            record = trim(record, VIEWS[identity.experiment], first)
        earlier.append(replace(run, identity=identity, record=record))

    found = []
    for experiment, view in VIEWS.items():
        ours = [each for each in identities.values() if each.experiment == experiment]
        if not ours:
            continue
        ours.sort(key=lambda each: _rank(each, view))
        labels = label_all({each: name_of(each) for each in ours})
        grouped: dict[Label, dict[int, Run]] = defaultdict(dict)
        for identity in ours:  # of two records of one run, the later has more detail
            seeds = grouped[labels[identity.key]]
            seeds |= {r.seed: r for r in by_key[identity.key] if r.record or r.seed not in seeds}
        found.append(Results(experiment, {k: dict(sorted(v.items())) for k, v in grouped.items()}))
    return found


def _rank(identity: Identity, view: View) -> list[tuple[int, float, str]]:
    """Order by problem, then method, then the rest; defaults first, and numbers by size."""
    ends = *view.problem, view.method, *view.details
    rest = [key for key in identity.settings if key not in ends]
    values = map(identity.settings.get, [*view.problem, view.method, *rest, *view.details])
    return [
        (1, each, "") if isinstance(each, int | float) else (2 * (each is not None), 0, str(each))
        for each in values
    ]


def _pairs(settings: list[str], baseline: str | None) -> list[tuple[str, str]]:
    if baseline is None and len(settings) <= ALL_PAIRS_UP_TO:
        return list(combinations(settings, 2))
    baseline = settings[0] if baseline is None else baseline
    return [(baseline, each) for each in settings if baseline in settings and each != baseline]
