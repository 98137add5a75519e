"""Seed lists, as the commands spell them."""

import re
from collections.abc import Iterable
from itertools import groupby, islice

MAX_SEEDS = 1_000_000
Seeds = int | str | Iterable[int | str]


def parse_seeds(given: Seeds) -> list[int]:
    """Return each seed once, given a number, a list, or text like "101-150,7"."""
    listed = isinstance(given, Iterable) and not isinstance(given, str)
    text = ",".join(map(str, islice(given, MAX_SEEDS + 1))) if listed else str(given)  # type: ignore[arg-type]
    seeds: dict[int, None] = {}
    for part in text.split(","):
        if not (match := re.fullmatch(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", part)):
            raise ValueError(f"cannot read the seeds {text!r:.60}; write like 101-150 or 1,2,7")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise ValueError(f"the seed range {part.strip()} runs backwards")
        if len(seeds) + last - first >= MAX_SEEDS:
            raise ValueError(f"at most {MAX_SEEDS:,} seeds can be run at once, got {text:.60}")
        seeds.update(dict.fromkeys(range(first, last + 1)))
    return list(seeds)


def spell_seeds(seeds: Iterable[int]) -> str:
    """Invert `parse_seeds`."""
    stretches = groupby(enumerate(seeds), key=lambda pair: pair[1] - pair[0])
    runs = ([seed for _, seed in pairs] for _, pairs in stretches)
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)
