"""`bidlab regret`: learners against an adversary, or against a user's matrix of rewards."""

from functools import partial
from pathlib import Path
from typing import Literal

from bidlab.commands.running import ONCE, Running, Several, comparable, plan_flags, run_plan


def regret(
    adversary: str = "lognormal",
    /,
    *,
    learners: str | None = None,
    rounds: Several[int] = None,
    actions: Several[int] = None,
    high: Several[float] = None,
    ranges: str | None = None,
    signed: bool = False,
    epsilon: Several[float] = None,
    decimal: Literal[".", ","] | None = None,
    plot: Path | None = None,
    running: Running = ONCE,
) -> int:
    """Measure learners' regret against each action, beside their bounds.

    The seeds are 1-5 by default. Several values, as in `--rounds 1000,10000`, make a sweep.

    Parameters
    ----------
    adversary
        A CSV file with a row per round and a column per action. Or one of coin-flips, anti-leader,
        revival, oscillator, ambush, losing-coin, winning-coin. Or buyers' values for a grid of
        prices to meet, from lognormal, uniform, equal-revenue, two-point, needle, rising, falling,
        jumps, leader-trap.
    learners
        A list from msmw, prod, anytime-prod, msmwc, guarded-leader, hedge, leader, blum-hartline,
        and the bandits bandit-msmw, bandit-msmw-all, anytime-bandit, guarded-ucb, exp3, ucb1,
        thompson, blum-hartline-exp3. By default msmw,anytime-prod,hedge.
    rounds
        10,000 by default, or all of a file.
    actions
        How many coin-flips, anti-leader and revival have, with ranges from 1 to --high; 16
        by default.
    high
        The largest range; 1e6 by default, 1e3 for the coins and 2^40 for the ambush.
    ranges
        The actions' ranges, like 1,10,1000, in place of those or of a file's largest entries.
    signed
        Let coin-flips and anti-leader deal negative rewards.
    epsilon
        Tune the learners by this accuracy, not by the number of rounds.
    decimal
        The decimal mark of a file that leaves it open.
    plot
        Write each action's regret beside its bound to this PNG, SVG or PDF file.
    """
    from bidlab.commands.flags import parse_numbers
    from bidlab.experiments.regret import ADVERSARIES, STREAMS

    is_file = adversary not in {*ADVERSARIES, *STREAMS} and Path(adversary).exists()
    flags = {
        "learner": [name.strip() for name in (learners or "msmw,anytime-prod,hedge").split(",")],
        **({"file": adversary} if is_file else {"adversary": adversary.split(",")}),
        "rounds": rounds,
        "actions": actions,
        "high": high,
        "ranges": parse_numbers(ranges, "--ranges"),
        "signed": signed,
        "epsilon": epsilon,
        "decimal": decimal,
    }
    plan = plan_flags("regret", flags, running, usual_seeds="1-5")
    show = _show if comparable(plan, "learner", plot) else None
    return run_plan(plan, running, show, None if plot is None else partial(_draw, plot))


def _show(records: list[dict]) -> None:
    from rich.console import Console

    from bidlab.tables.regret import regret_report

    Console().print(regret_report(records))


def _draw(path: Path, records: list[dict]) -> None:
    from bidlab.experiments.records import grouped
    from bidlab.plots.regret import plot_regret, plot_regret_paths
    from bidlab.plots.style import figure

    by_learner = grouped(records, "learner")
    with figure(path, panels=len(by_learner) + 1) as (*axes, last):
        for axis, runs in zip(axes, by_learner.values(), strict=True):
            plot_regret(axis, runs)
        plot_regret_paths(last, records)
