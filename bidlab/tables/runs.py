"""What the tables of learners and pricers share."""

from rich import box
from rich.table import Column, Table


def amount(number: float) -> str:
    """Format a sum of money or of rewards, at any scale.

    Examples
    --------
    >>> amount(407414.15), amount(149.95), amount(0.000123)
    ('407,414', '149.95', '0.000123')
    """
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e12 else f"{number:,.6g}"


def figures_table(first: str, *others: str) -> Table:
    """Return a table with one column of labels, and the others of figures."""
    columns = (Column(name, justify="right", overflow="fold") for name in others)
    return Table(Column(first, overflow="fold"), *columns, box=box.SIMPLE_HEAD)
