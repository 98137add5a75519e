"""What a table's columns mean, without a guess.

A column gets a role if the user named it, if its name is known, or if it is the only candidate. A
reader takes its columns, and says which of the others it doubts.
"""

import re
import shlex
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise

from bidlab.files.names import NOTE, YES_NO, plain, words
from bidlab.files.numerals import is_number, spelling
from bidlab.files.table import Table

_DATE = re.compile(
    r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}\b|\d\d?:\d\d|\d{4}-[WQ]?\d\d?$"
    r"|.{0,15}\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.{1,7}\d{4}\b",
    re.I,
)
_BIT = re.compile("[01]([.,]0+)?|x", re.I)
_UNSIGNED = re.compile(r"[0-9]{1,15}([.,][0-9]+)?")


class Roles:
    r"""Hands out the columns of a table, each at most once.

    Parameters
    ----------
    ignore
        Columns of which the user says that they change nothing.

    Examples
    --------
    >>> from bidlab.files.table import parse_table
    >>> roles = Roles(parse_table("sales.csv", "Price (EUR),units\n5,2", None))
    >>> roles.take("the prices", ["price"], flag="--column")
    0
    >>> roles.doubt(lambda column: roles.says(column, ["units"]), "count", "split the rows")
    Traceback (most recent call last):
    ValueError: sales.csv, line 1: the column 'units' may count; if so, ... pass --ignore units
    """

    def __init__(self, table: Table, ignore: Iterable[str] = ()) -> None:
        self.table, self._words = table, [set(words(name)) for name in table.names]
        self.names = [plain(name) if table.layout.header else "" for name in table.names]
        ignored = set(map(table.position, ignore))
        self.free = [column for column in range(len(table.names)) if column not in ignored]

    def take(
        self,
        role: str,
        known: Collection[str],
        named: str | None = None,
        *,
        flag: str | None = None,
        candidates: Collection[int] = (),
    ) -> int | None:
        """Return the column that the user `named`, has a `known` name, or is the only candidate.

        Several are refused, with the advice to pass `flag`. If there is none, return None.
        """
        if named is not None:
            found = [self.table.position(named)]
            if found[0] not in self.free:
                raise self.error(f"the column {named!r} cannot serve twice")
        else:
            found = [column for column in self.free if self.names[column] in known]
            found = found or [column for column in candidates if column in self.free]
        if len(found) > 1:
            advice = f"name one with {flag}" if flag else "pass --ignore with all but one"
            raise self.error(f"{self.table.listing(found)} could each hold {role}; {advice}")
        self.free = [column for column in self.free if column not in found]
        return found[0] if found else None

    def doubt(self, matters: Callable[[int], object], meaning: str, advice: str) -> None:
        """Refuse the columns left that could change what the file means. Notes never do."""
        if found := [j for j in self.free if self.names[j] not in NOTE and matters(j)]:
            names = shlex.quote(",".join(self.table.names[column] for column in found[:8]))
            raise self.error(
                f"{self.table.listing(found)} may {meaning}; if so, "
                f"{advice}; if not, pass --ignore {names}"
            )

    def error(self, problem: str) -> ValueError:
        """Return an error about the header."""
        line = self.table.layout.above + (not self.table.layout.header)
        return ValueError(f"{self.table.path}, line {line}: {problem}")

    def says(self, column: int, *vocabularies: Collection[str]) -> bool:
        """Tell whether a column's name has one of these words."""
        return not all(map(self._words[column].isdisjoint, vocabularies))

    def has_digits(self, column: int) -> bool:
        """Tell whether a column may hold numbers, however they are dressed."""
        return any(re.search(r"\d", it) and not _is_date(it) for it in self.table.sample(column))

    def has_dates(self, column: int) -> bool:
        """Tell whether a column's cells look like dates or times."""
        return any(map(_is_date, self.table.sample(column)))

    def kinds(self, column: int) -> int:
        """Count a column's different cells."""
        return len(set(self.table.text(column)))

    def has_answers(self, column: int) -> bool:
        """Tell whether a column holds nothing but yes and no, in any spelling."""
        cells = self.table.sample(column)
        return bool(cells) and all(it.lower() in YES_NO or _BIT.fullmatch(it) for it in cells)

    def steps(self, column: int) -> set[float]:
        """Return the differences between a column's first cells, if those are plain numbers."""
        cells = self.table.sample(column)
        if not all(map(_UNSIGNED.fullmatch, cells)):
            return set()
        return {
            round(b - a, 9) for a, b in pairwise(float(cell.replace(",", ".")) for cell in cells)
        }

    def refuse_split_numbers(self, column: int) -> None:
        """Refuse a number whose unquoted comma may have pushed its end into the next column."""
        table = self.table
        if table.layout.separator != "," or column + 1 not in self.free:
            return
        ends = table.text(column + 1)
        pointed = table.decimal == "." or any("." in cell for cell in table.sample(column))
        if self.names[column + 1] in NOTE or not all(map(is_number, set(ends))):
            for row, (start, end) in enumerate(zip(table.text(column), ends, strict=True)):
                marks = spelling(f"{start},{end}")[0] if end[:1].isdigit() else ""
                if "." in marks or (marks and not pointed):
                    advice = f"put it in quotes, or pass --ignore {table.names[column + 1]!r}"
                    raise table.error(row, column, f"may be the start of {start},{end}; {advice}")


def _is_date(cell: str) -> bool:
    return bool(_DATE.match(cell)) and not is_number(cell)
