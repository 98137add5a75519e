"""What is compared between learners, and what `bidlab regret` shows of a few."""

from collections.abc import Iterator, Sequence

import numpy as np

from bidlab.regret.settings import Settings
from bidlab.reports.view import Measure, Sheet, View, amount
from bidlab.runs.records import RunRecord, grouped, mean

_TOTALS = {
    "earned": "earned",
    "best_total": "best action",
    "best_regret": "regret",
    "smallest_regret": "regret, smallest action",
}


def _show(records: Sequence[RunRecord]) -> Iterator[str | Sheet]:
    """Compare the learners, as means over seeds."""
    first, by_name = records[0], grouped(records, "setting")
    rows = [
        [name, *(amount(mean(runs, key)) for key in _TOTALS), _closest_to_bound(runs)]
        for name, runs in by_name.items()
    ]
    seeds = len(records) // len(by_name)
    size = f"{first['rounds']:,} rounds, {first['actions']:,} actions, {seeds} seed"
    yield f"Rewards: {first['adversary']}."
    yield Sheet(size + "s" * (seeds > 1), ["learner", *_TOTALS.values(), "regret / bound"], rows)
    yield "The last column is for the action that comes closest to its bound."


def _closest_to_bound(runs: Sequence[RunRecord]) -> str:
    if runs[0]["bound"] is None:
        return "no bound"
    if runs[0]["actions"] > len(runs[0]["bound"]):  # the records list only some actions
        return f"{mean(runs, 'regret_over_bound'):.3f}"
    # A bandit's bound is on the mean regret, so take means before the ratio.
    regret, bound = (np.mean([run[key] for run in runs], axis=0) for key in ("regret", "bound"))
    return f"{(regret / np.where(bound > 0, bound, np.inf)).max():.3f}"


VIEW = View(
    "Regret",
    "rewards",
    Settings,
    method="learner",
    measures={
        "earned": Measure("earned", lambda run: run["earned"]),
        "best_regret": Measure("regret", lambda run: run["best_regret"], tested=True),
        "smallest_regret": Measure(
            _TOTALS["smallest_regret"], lambda it: it.get("smallest_regret")
        ),
        "regret_over_bound": Measure("regret / bound", lambda run: run["regret_over_bound"]),
    },
    show=_show,
    compared=("learner",),
    averaged=("regret", "bound", "path"),
    axes={"high": "upper bound", "rounds": "horizon"},
)
