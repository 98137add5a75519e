"""Checks of the counts that a seller reports."""

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import Floats, floats, within
from multiscale.pricing.menu import MAX_PRICE, MIN_PRICE, check_values

MAX_COUNT = 1e15


def check_counts(prices: ArrayLike, visitors: ArrayLike, sales: ArrayLike) -> Floats:
    """Return rows of price, visitors and sales. One number stands for the same in every row."""
    columns = {
        "price": within(prices, "price", MIN_PRICE, MAX_PRICE),
        "visitors": within(visitors, "visitors", 0, MAX_COUNT),
        "sales": within(sales, "sales", 0, MAX_COUNT),
    }
    shapes = {name: each.shape for name, each in columns.items() if each.ndim}
    if len(set(shapes.values())) > 1 or any(len(shape) > 1 for shape in shapes.values()):
        raise ValueError(f"expected numbers, or flat lists of one length; got the shapes {shapes}")
    counts = np.column_stack(np.broadcast_arrays(*columns.values()))
    if (bad := counts[:, 2] > counts[:, 1]).any():
        _, most, sold = counts[bad.argmax()]
        place = f" in row {bad.argmax()}" if shapes else ""
        raise ValueError(f"there are {sold:g} sales to {most:g} visitors{place}")
    return counts


def check_log(prices: ArrayLike, sold: ArrayLike) -> Floats:
    """Return a log of single offers as counts. Offers at a price of 0 have no visitors."""
    logged, outcomes = check_values(prices, label="prices"), floats(sold, "sold")
    if outcomes.shape != logged.shape:
        raise ValueError(f"{logged.size} prices have outcomes of shape {outcomes.shape}")
    if (bad := (outcomes != 0) & (outcomes != 1)).any():
        raise ValueError(f"sold[{bad.argmax()}] is {outcomes[bad][0]:g}; expected True or False")
    return np.column_stack([logged, logged > 0, outcomes * (logged > 0)])
