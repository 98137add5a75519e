"""`bidlab regret`: learners against an adversary, or against a user's matrix of rewards."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from bidlab.catalogue import DecimalMark
from bidlab.commands.flags import ONCE, Running, Several, parse_numbers, run_flags


def regret(
    adversary: str = "lognormal",
    /,
    *,
    learner: Annotated[Several[str], Parameter(alias="--learners")] = None,
    rounds: Several[int] = None,
    actions: Several[int] = None,
    high: Several[float] = None,
    ranges: str | None = None,
    signed: bool = False,
    epsilon: Several[float] = None,
    columns: str | None = None,
    ignore: str | None = None,
    decimal: DecimalMark | None = None,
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
    learner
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
    columns
        A file's columns of rewards, like safe,gamble.
    ignore
        Columns that do not change what the file means, like region,age.
    decimal
        The decimal mark of a file that leaves it open.
    """
    from bidlab.regret.run import ADVERSARIES, STREAMS

    is_file = adversary not in {*ADVERSARIES, *STREAMS} and Path(adversary).exists()
    flags = {
        "learner": learner or ["msmw", "anytime-prod", "hedge"],
        **({"file": adversary} if is_file else {"adversary": adversary.split(",")}),
        "rounds": rounds,
        "actions": actions,
        "high": high,
        "ranges": parse_numbers(ranges, "--ranges"),
        "signed": signed,
        "epsilon": epsilon,
        "columns": tuple(columns.split(",")) if columns else None,
        "ignore": tuple(ignore.split(",")) if ignore else None,
        "decimal": decimal,
    }
    return run_flags("regret", flags, running, usual_seeds="1-5")
