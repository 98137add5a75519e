"""Seed lists, as the commands spell them."""

import re

MAX_SEEDS = 1_000_000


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
            raise ValueError(f"cannot read the seeds {text!r}; write them like 101-150 or 1,2,7")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise ValueError(f"the seed range {part.strip()} runs backwards")
        if len(seeds) + last - first >= MAX_SEEDS:
            raise ValueError(f"at most {MAX_SEEDS:,} seeds can be run at once, got {text}")
        seeds.update(dict.fromkeys(range(first, last + 1)))
    return list(seeds)
