"""Seed lists, as the commands spell them."""

import re
from collections.abc import Iterable
from itertools import groupby, islice

MAX_SEEDS = 1_000_000
Seeds = int | str | Iterable[int | str]


def list_seeds(seeds: Seeds) -> list[int]:
    """Return the seeds that a sweep file or a caller gives as a number, as text or as a list.

    Examples
    --------
    >>> list_seeds(7), list_seeds("1-3"), list_seeds(range(2))
    ([7], [1, 2, 3], [0, 1])
    """
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return parse_seeds(str(seeds))
    return parse_seeds(",".join(map(str, islice(seeds, MAX_SEEDS + 1))))


def parse_seeds(text: str) -> list[int]:
    """Return the seeds in a list of numbers and inclusive ranges, each once.

    Examples
    --------
    >>> parse_seeds("101-103,7")
    [101, 102, 103, 7]
    """
    seeds: dict[int, None] = {}
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", part)
        if match is None:
            raise ValueError(
                f"cannot read the seeds {text!r:.60}; write them like 101-150 or 1,2,7"
            )
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise ValueError(f"the seed range {part.strip()} runs backwards")
        if len(seeds) + last - first >= MAX_SEEDS:
            raise ValueError(f"at most {MAX_SEEDS:,} seeds can be run at once, got {text:.60}")
        seeds.update(dict.fromkeys(range(first, last + 1)))
    return list(seeds)


def spell_seeds(seeds: Iterable[int]) -> str:
    """Invert `parse_seeds`.

    Examples
    --------
    >>> spell_seeds([101, 102, 103, 7])
    '101-103, 7'
    """
    stretches = groupby(enumerate(seeds), key=lambda pair: pair[1] - pair[0])
    runs = ([seed for _, seed in pairs] for _, pairs in stretches)
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)
