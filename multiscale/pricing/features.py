"""Buyers' features as people have them, turned into rows of numbers."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from multiscale.checks import Floats, count
from multiscale.state import Stateful

MAX_FEATURES, MAX_CATEGORIES = 100, 200  # the time for a buyer grows with their square
LARGEST = 1e100  # its square must be finite
_FLOAT = np.dtype(np.float64)


class Features(Stateful):
    """The names of the features, and the categories seen so far.

    A feature is a number or a category, which is text. Its first value settles which.

    Parameters
    ----------
    features
        Their number, or their names. With names, a buyer may be given as a mapping.
    """

    def __init__(self, features: int | Sequence[str]) -> None:
        self.named = not isinstance(features, Real)
        if isinstance(features, str) or features is None:
            raise ValueError(f"features must be a number or a list of names, got {features!r:.60}")
        if self.named:
            self.names = [str(name) for name in features]  # type: ignore[union-attr]
        else:
            self.names = list(map(str, range(count(features, "features", 1e6) if features else 0)))
        if len(self.names) > MAX_FEATURES:
            raise ValueError(f"there may be at most {MAX_FEATURES} features, got {len(self.names)}")
        if len(set(self.names)) < len(self.names):
            raise ValueError(f"the names of the features must differ, got {self.names}")
        # For each feature, None for a number, or the code of each category. Empty until first used.
        self.codes: list[dict[str, int] | None] = []

    def row(self, buyer: Any) -> tuple[Floats, list[dict[str, int] | None]]:
        """Return one buyer's row, and the codes that it needs. Nothing changes."""
        if (  # the fast way
            type(buyer) is np.ndarray
            and buyer.dtype is _FLOAT
            and buyer.shape == (len(self.codes) or None,)
            and not any(self.codes)
            and math.hypot(*buyer.tolist()) < LARGEST
        ):
            return buyer.copy(), self.codes
        if buyer is None or not self.names:
            return self.rows(buyer, 1)[0][0], self.codes
        if hasattr(buyer, "keys") and (self.named or not hasattr(buyer, "__array__")):
            buyer = self._by_name(buyer)
        _refuse_numbers_as_text(buyer)
        if isinstance(buyer, str) or not hasattr(buyer, "__len__"):
            buyer = [buyer]
        if len(buyer) != len(self.names):
            raise ValueError(f"expected {len(self.names)} features, got {len(buyer)}")
        codes = self._draft(buyer)
        return np.array([self._code(value, j, codes) for j, value in enumerate(buyer)]), codes

    def rows(self, table: Any, size: int) -> tuple[Floats, list[dict[str, int] | None]]:
        """Return the rows of `size` buyers, and the codes that they need. Nothing changes.

        The table is a list of buyers, an array, a data frame, or a mapping of names to columns.
        """
        if table is not None and not self.names:
            raise ValueError("there are no features here: give features= at the start")
        if table is None and self.names:
            raise ValueError(f"the features are missing: expected {len(self.names)} for a buyer")
        if table is None or not size:
            return np.empty((size, len(self.names))), self.codes
        columns = self._columns(table)
        if wrong := {len(column) for column in columns} - {size}:
            raise ValueError(f"expected the features of {size} buyers, got {wrong.pop()}")
        codes, rows = self._draft([column[0] for column in columns]), np.empty((size, len(columns)))
        for j, column in enumerate(columns):
            if codes[j] is None and column.dtype.kind in "biuf" and (abs(column) < LARGEST).all():
                rows[:, j] = column
            else:
                rows[:, j] = [self._code(value, j, codes, t) for t, value in enumerate(column)]
        return rows, codes

    def adopt(self, codes: list[dict[str, int] | None]) -> list[tuple[int, int]]:
        """Keep the codes from `row` or `rows`; return the feature and code of each new category."""
        old, self.codes = self.codes or [None] * len(codes), codes
        return [
            (j, code)
            for j, (before, after) in enumerate(zip(old, codes, strict=True))
            for code in range(len(before or ()), len(after or ()))
        ]

    def known_row(self, buyer: Any) -> Floats:
        """Return the row of a buyer whose categories have all been seen."""
        row, codes = self.row(buyer)
        for name, before, after in zip(self.names, self.codes, codes, strict=False):
            if before != after:
                raise ValueError(f"feature {name} has never been {list(after or ())[-1]!r:.60}")
        return row

    def _columns(self, table: Any) -> list[np.ndarray]:
        if hasattr(table, "keys"):
            frame = hasattr(table, "columns") and not self.named
            columns = [table[name] for name in table] if frame else self._by_name(table)
        else:
            if len(table) and hasattr(table[0], "keys"):
                table = [self._by_name(buyer) for buyer in table]
            _refuse_numbers_as_text(table)
            cells = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
            if cells.ndim != 2 and (cells.ndim != 1 or len(self.names) != 1):
                raise ValueError(f"expected a row of {len(self.names)} features for each buyer")
            columns = list(cells.reshape(len(cells), -1).T)
        if len(columns) != len(self.names):
            raise ValueError(f"expected {len(self.names)} features, got {len(columns)}")
        return [np.asarray(each, None if hasattr(each, "dtype") else object) for each in columns]

    def _by_name(self, mapping: Any) -> list[Any]:
        if not self.named:
            raise ValueError("features by name need features=[names] at the start, not a number")
        if missing := [name for name in self.names if name not in mapping]:
            raise ValueError(f"feature {missing[0]} is missing")
        return [mapping[name] for name in self.names]

    def _draft(self, buyer: Any) -> list[dict[str, int] | None]:
        if self.codes:
            return [each and dict(each) for each in self.codes]
        return [{} if isinstance(value, str) else None for value in buyer]

    def _code(
        self, value: Any, j: int, codes: list[dict[str, int] | None], buyer: int | None = None
    ) -> float:
        known = codes[j]
        if known is None:
            if isinstance(value, (float, int, Real, np.bool_)) and abs(float(value)) < LARGEST:
                return float(value)
        elif isinstance(value, str) and value.strip():
            if value not in known and sum(len(each or ()) for each in codes) >= MAX_CATEGORIES:
                raise ValueError(f"the features may have at most {MAX_CATEGORIES} categories")
            return float(known.setdefault(str(value), len(known)))
        place = f"feature {self.names[j]}" + ("" if buyer is None else f" of buyer {buyer}")
        expected = "a finite number" if known is None else "the name of a category"
        shown = value.item() if isinstance(value, np.generic) else value
        raise ValueError(f"{place} is {shown!r:.60}; expected {expected}")


def _refuse_numbers_as_text(cells: Any) -> None:
    """NumPy turns numbers that stand beside text into text, which would make categories of them."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "U":
        first = np.atleast_1d(cells[0] if cells.ndim == 2 else cells).tolist()
        numeric = [each.lstrip("-").replace(".", "", 1).isdigit() for each in first]
        if any(numeric) and not all(numeric):
            raise ValueError("this array holds numbers as text; use a list, or dtype=object")
