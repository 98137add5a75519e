"""Kernels release the GIL, so threads run them side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def thread_map(threads: int, function: Callable[..., Result], *iterables: Iterable) -> list[Result]:
    """Return ``list(map(function, *iterables))``, computed on so many threads."""
    if threads == 1:
        return list(map(function, *iterables))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, *iterables))
