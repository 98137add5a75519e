"""What a timed job is, and the list of them all."""

from collections.abc import Callable
from typing import NamedTuple


class Job(NamedTuple):
    """`prepare` takes a size, and returns the call to time."""

    title: str
    names: list[str]  # the public ones that it exercises
    unit: str
    sizes: tuple[int, int]
    prepare: Callable[[int], Callable[[], object]]


JOBS: list[Job] = []


def job(title: str, unit: str, small: int, large: int, also: str = ""):
    """Register a job. It covers the name that its title starts with, and those in `also`."""

    def register(prepare):
        names = [title.replace(".", " ").replace(",", " ").split()[0], *also.split()]
        JOBS.append(Job(title, names, unit, (small, large), prepare))
        return prepare

    return register
