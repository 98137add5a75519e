"""Files of rewards, with a row for each round and a column for each action."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from _bidlab.storage import PathLike
from bidlab.files import names
from bidlab.files.layout import SAMPLE_ROWS
from bidlab.files.numerals import is_number
from bidlab.files.roles import Roles
from bidlab.files.table import read_table
from bidlab.files.totals import refuse_totals

_ORDERED = 10  # rows; random rewards only rise or only fall so long in two of 10! columns
_RARE = 50  # a trait is rare if fewer than one row in so many has it


def read_rewards(
    path: PathLike,
    *,
    columns: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    ranges: Sequence[float] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> tuple[NDArray[np.float64], str]:
    """Return the rewards, and what was read. The keywords are the flags of `bidlab regret`."""
    table = read_table(path, decimal, sheet=sheet)
    roles = Roles(table, ignore)
    actions = list(map(table.position, columns)) if columns else _find_actions(roles)
    roles.free = sorted({*roles.free} - {*actions})
    roles.refuse_split_numbers(max(actions))
    rewards = table.matrix(actions)
    if not (columns or table.layout.header) and _may_be_header(rewards[:SAMPLE_ROWS]):
        advice = "name the columns with words, or their positions with --columns 1,2,..."
        raise roles.error(f"this is unlike the rows below, and may be a header; {advice}")
    refuse_totals(roles, actions, rewards)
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
    meanings = {column: _is_action(roles, column) for column in roles.free}
    advice = "write plain numbers, and name all actions with --columns"
    roles.doubt(lambda column: meanings[column] is None, "hold rewards", advice)
    if not any(meanings.values()):
        raise roles.error(f"no rewards are among {table.listing()}; name them with --columns")
    return [column for column, is_action in meanings.items() if is_action]


def _may_be_header(rows: NDArray[np.float64]) -> bool:
    """Tell whether the first row is like names, in a way that hardly any other row is."""
    steps = np.diff(rows, axis=1)
    traits = [(rows % 1 == 0).all(axis=1)]
    if rows.shape[1] > 2:
        traits += [(steps > 0).all(axis=1), (steps == 1).all(axis=1)]
    is_short = len({*rows[0]}) == rows.shape[1] > 1 and (rows[0].round(2) == rows[0]).all()
    return is_short and any(it[0] and _RARE * it[1:].sum() < it.size - 1 for it in traits)


def _is_action(roles: Roles, column: int) -> bool | None:
    """Tell whether a column is an action, or return None if that is open."""
    name, cells = roles.names[column], roles.table.sample(column)
    counter = name in (*names.COUNTER, *names.TIME) or (column, roles.table.names[0]) == (0, "")
    if name in names.NOTE:
        return False
    if not any(map(is_number, cells)):  # text, or an action whose rewards are spoilt
        spoilt = roles.has_digits(column) or all(map(names.MISSING.fullmatch, cells))
        listed = name in ("action", "arm")  # as in a log with a row for each action
        return None if listed or (not counter and (spoilt or roles.has_answers(column))) else False
    steps = roles.steps(column)
    ordered = bool(steps) and (min(steps) >= 0 or max(steps) <= 0)
    if counter:  # it must not repeat, or a round would have several rows
        return False if (ordered and 0 not in steps) or len(cells) == 1 else None
    if roles.says(column, names.SUMMARY, names.TIME, names.LABEL) or not roles.table.names[column]:
        return None
    if column == 0 and steps == {1} and cells[0] in ("0", "1") and len(cells) >= _ORDERED:
        return False
    # Even steps are enough for a doubt, and so are whole numbers in order where counters stand.
    telling = len(steps) == 1 or (column == 0 and "".join(cells).isdigit())
    in_order = ordered and (column == 0 or 0 not in steps)
    doubtful = in_order and len(set(cells)) >= (3 if telling else _ORDERED)
    return None if doubtful or (steps == {1} and cells[0] != "0" and column == 0) else True
