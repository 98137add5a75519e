"""What `bidlab regret` shows to people."""

from collections.abc import Sequence

import numpy as np
from rich.console import Group
from rich.text import Text

from bidlab.reports.terminal import amount, figures_table
from bidlab.runs.records import Record, grouped, mean


def report(records: Sequence[Record]) -> Group:
    """Compare the learners, as means over seeds."""
    first, by_name = records[0], grouped(records, "learner")
    table = figures_table("learner", "earned", "best action", "regret", "regret / bound")
    for name, runs in by_name.items():
        totals = (amount(mean(runs, key)) for key in ("earned", "best_total", "best_regret"))
        table.add_row(name, *totals, _closest_to_bound(runs))
    seeds = len(records) // len(by_name)
    return Group(
        Text(f"Rewards: {first['adversary']}."),
        Text(
            f"{first['rounds']:,} rounds, {first['actions']:,} actions, "
            f"{seeds} seed{'s' * (seeds > 1)}."
        ),
        table,
        Text("The last column is for the action that comes closest to its bound.", style="dim"),
    )


def _closest_to_bound(runs: Sequence[Record]) -> str:
    if runs[0]["bound"] is None:
        return "no bound"
    if runs[0]["actions"] > len(runs[0]["bound"]):  # the records list only some actions
        return f"{mean(runs, 'regret_over_bound'):.3f}"
    # A bandit's bound is on the mean regret, so take means before the ratio.
    regret, bound = (np.mean([run[key] for run in runs], axis=0) for key in ("regret", "bound"))
    return f"{(regret / np.where(bound > 0, bound, np.inf)).max():.3f}"
