"""Files of rewards, with a row for each round and a column for each action."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from _bidlab.storage import PathLike
from bidlab.files import names
from bidlab.files.numerals import is_number
from bidlab.files.roles import Roles
from bidlab.files.table import read_table

_ORDERED = 10  # rows; random rewards only rise or only fall so long in two of 10! columns


def read_rewards(
    path: PathLike,
    *,
    columns: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    ranges: Sequence[float] | None = None,
    decimal: str | None = None,
) -> tuple[NDArray[np.float64], str]:
    """Return the rewards, and what was read. The keywords are the flags of `bidlab regret`."""
    table = read_table(path, decimal)
    roles = Roles(table, ignore)
    actions = list(map(table.position, columns)) if columns else _find_actions(roles)
    taken = set(actions)
    roles.free = [column for column in roles.free if column not in taken]
    roles.refuse_split_numbers(max(actions))
    rewards = table.matrix(actions)
    roles.refuse_totals(actions, rewards)
    if ranges is not None:
        if len(ranges) != len(actions):
            raise ValueError(f"{path} has {len(actions)} actions, but {len(ranges)} ranges")
        for row, action in np.argwhere(np.abs(rewards) > ranges)[:1].tolist():
            raise table.error(row, actions[action], f"exceeds {ranges[action]:g} in size")
    skipped = f"skipped {table.listing(roles.free)}; " if roles.free else ""
    source = "given" if ranges else "each column's largest size"
    return rewards, f"{table.describe()}; {skipped}ranges are {source}"


def _find_actions(roles: Roles) -> list[int]:
    """Return the columns of numbers, but for those that clearly number or date the rounds."""
    table = roles.table

    def is_named_label(column: int) -> bool:
        unnamed = table.layout.header and not roles.names[column] and column == 0
        return bool(unnamed) or roles.names[column] in (*names.COUNTER, *names.TIME)

    def ordered(column: int) -> int:
        """Return the number of rows in which whole numbers only rise or only fall, or 0."""
        cells = [cell.removesuffix(".0") for cell in table.sample(column)]
        if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
            return 0
        steps = np.diff(list(map(int, cells)))
        return len(cells) * bool((steps > 0).all() or (steps < 0).all())

    def is_label(column: int) -> bool:
        cells = table.sample(column)
        if roles.names[column] in names.NOTE:
            return True
        if not roles.has_digits(column):  # text, unless it is an action whose rewards are spoilt
            return (
                bool(cells)
                and not roles.has_answers(column)
                and not any(map(names.MISSING.fullmatch, cells))
            )
        if is_named_label(column):
            return bool(ordered(column)) or not any(map(is_number, cells))
        return column == 0 and roles.counts_rows(0) and cells[0] in "01" and len(cells) >= _ORDERED

    def may_be_no_action(column: int) -> bool:
        if roles.names[column] in ("action", "arm"):  # as in a log, with a row for each action
            return True
        if column not in chosen:
            return False
        if is_named_label(column) or roles.says(column, names.SUMMARY, names.TIME, ["id"]):
            return True
        if not any(map(is_number, table.sample(column))):
            return True
        return ordered(column) >= (_ORDERED if column else 3)

    actions = [column for column in roles.free if not is_label(column)]
    chosen = set(actions)
    if not actions:
        raise roles.error(f"no rewards are among {table.listing()}; name them with --columns")
    roles.doubt(
        may_be_no_action, "hold rewards", "write plain numbers, and name all actions with --columns"
    )
    return actions
