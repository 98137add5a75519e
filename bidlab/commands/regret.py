"""`bidlab regret`: learners against an adversary, or against a user's matrix of rewards."""

from pathlib import Path
from typing import Literal


def regret(
    adversary: str = "lognormal",
    /,
    *,
    learners: str | None = None,
    rounds: int | None = None,
    actions: int = 16,
    high: float | None = None,
    ranges: str | None = None,
    signed: bool = False,
    epsilon: float | None = None,
    seeds: str = "1-5",
    decimal: Literal[".", ","] | None = None,
    plot: Path | None = None,
    json: bool = False,
) -> None:
    """Measure learners' regret against each action, beside their bounds.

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
        How many coin-flips, anti-leader and revival have, with ranges from 1 to --high.
    high
        The largest range; 1e6 by default, 1e3 for the coins and 2^40 for the ambush.
    ranges
        The actions' ranges, like 1,10,1000, in place of those or of a file's largest entries.
    signed
        Let coin-flips and anti-leader deal negative rewards.
    epsilon
        Tune the learners by this accuracy, not by the number of rounds.
    seeds
        Like 1-20. The table shows means.
    decimal
        The decimal mark of a file that leaves it open.
    plot
        Write each action's regret beside its bound to this PNG, SVG or PDF file.
    json
        Print one JSON object per run.
    """
    from json import dumps

    from rich.console import Console

    from bidlab.commands.flags import parse_numbers, with_progress
    from bidlab.experiments.regret import ADVERSARIES, STREAMS, Settings, run
    from bidlab.experiments.seeds import parse_seeds
    from bidlab.tables.regret import regret_report

    named = adversary in ADVERSARIES or adversary in STREAMS
    settings = Settings(
        adversary=adversary,
        file=Path(adversary) if not named and Path(adversary).exists() else None,
        rounds=rounds,
        actions=actions,
        high=high,
        ranges=parse_numbers(ranges, "--ranges"),
        signed=signed,
        epsilon=epsilon,
        decimal=decimal,
    )
    names = [name.strip() for name in (learners or "msmw,anytime-prod,hedge").split(",")]
    runs = [(name, seed) for name in names for seed in parse_seeds(seeds)]
    records = [
        run(settings.model_copy(update={"learner": name}), seed)
        for name, seed in with_progress(runs)
    ]
    if json:
        print(*map(dumps, records), sep="\n")
    else:
        Console().print(regret_report(records))
    if plot is not None:
        _draw(plot, records)


def _draw(path: Path, records: list[dict]) -> None:
    from bidlab.experiments.records import grouped
    from bidlab.plots.regret import plot_regret, plot_regret_paths
    from bidlab.plots.style import figure

    by_learner = grouped(records, "learner")
    with figure(path, panels=len(by_learner) + 1) as (*axes, last):
        for axis, runs in zip(axes, by_learner.values(), strict=True):
            plot_regret(axis, runs)
        plot_regret_paths(last, records)
