"""The settings of `bidlab regret`."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from bidlab.catalogue import ADVERSARIES, LEARNERS
from bidlab.settings import Settings as Base
from bidlab.settings import file_setting, setting

COMPARED = "msmw", "anytime-prod", "hedge"  # the paper's learner, ours, and the single-scale one
ROUNDS, HIGH = 10_000, 1e6  # for an adversary that has no default of its own


@dataclass(frozen=True)
class Settings(Base):
    """Measure learners' regret against each action, beside their bounds.

    The seeds are 1-5 by default.
    With several values of --high or --rounds, --plot draws the regret against them.
    """

    seeds: ClassVar[str] = "1-5"

    adversary: Any = setting(
        "A table with a row per round and a column per action; an adversary, like coin-flips or "
        "oscillator; or buyers for a grid of prices, like lognormal (the default) or jumps.",
        "lognormal",
        role="problem",
        slot=ADVERSARIES,
        file=True,
        alias="file",
    )
    learner: Any = setting(
        f"Like prod, msmwc, bandit-msmw or exp3; by default {','.join(COMPARED)}.",
        slot=LEARNERS,
        alias="learners",
    )
    rounds: int | None = setting(
        f"{ROUNDS:,} by default, or all of a file.", role="problem", ge=1, le=100_000_000
    )
    actions: int = setting(
        "How many, with ranges from 1 to --high.", 16, role="problem", ge=1, le=100_000
    )
    high: float | None = setting(
        f"The largest range; {HIGH:g}, unless the adversary has its own.",
        role="problem",
        ge=1,
        le=1e30,
    )
    signed: bool = setting("Let the adversary deal negative rewards.", False, role="problem")
    ranges: tuple[float, ...] | None = setting(
        "The actions' ranges, like 1,10,1000.", role="problem"
    )
    epsilon: float | None = setting("Tune the learners by this accuracy, not by the rounds.")
    columns: tuple[str, ...] | None = setting(
        "A file's columns of rewards, like safe,gamble.", role="problem"
    )
    sheet: str | None = file_setting("sheet")
    ignore: tuple[str, ...] | None = file_setting("ignore")
    decimal: Literal[".", ","] | None = file_setting("decimal")
