"""What the tables share."""

from rich import box
from rich.table import Column, Table


def amount(number: float) -> str:
    """Format a sum of money or of rewards, at any scale.

    Examples
    --------
    >>> [amount(each) for each in (0.00123456, -12.5, 9289249145.44, 1e30)]
    ['0.001235', '-12.50', '9,289,249,145', '1e+30']
    """
    if 0 < abs(number) < 1 or abs(number) >= 1e15:
        return f"{number:.4g}"
    return f"{number:,.2f}" if abs(number) < 1e6 else f"{number:,.0f}"


def figures_table(first: str, *others: str) -> Table:
    """Return a table with one column of labels, and the others of figures."""
    columns = (Column(name, justify="right", overflow="fold") for name in others)
    return Table(Column(first, overflow="fold"), *columns, box=box.SIMPLE_HEAD)
