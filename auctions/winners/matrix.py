"""Bids as a sparse matrix, with a row for each thing that they contest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]

NO_BIDS: Rows = np.empty(0, dtype=np.int64)


class Matrix(NamedTuple):
    """A column for each bid, and a row for each item and then for each owner of several bids."""

    starts: Rows  # of each column's entries
    rows: Rows  # of each entry
    units: Rows  # of each entry
    supply: Rows  # of each row; an owner's is 1
