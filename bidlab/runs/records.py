"""Summaries of the records that runs return."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any

Record = dict[str, Any]  # of one run, ready for JSON


def grouped(records: Iterable[Record], key: str) -> dict[Any, list[Record]]:
    """Group records by one field, in order of first appearance."""
    groups: dict[Any, list[Record]] = {}
    for record in records:
        groups.setdefault(record[key], []).append(record)
    return groups


def mean(records: Iterable[Record], key: str) -> float:
    """Return the mean of one field."""
    return fmean(record[key] for record in records)
