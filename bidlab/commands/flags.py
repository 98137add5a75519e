"""What the commands for learners and pricers share."""


def parse_numbers(text: str | None, flag: str) -> tuple[float, ...] | None:
    """Return the numbers in a flag's list.

    Examples
    --------
    >>> parse_numbers("4.99, 1e3", "--prices")
    (4.99, 1000.0)
    """
    try:
        return None if text is None else tuple(map(float, text.split(",")))
    except ValueError:
        raise ValueError(f"{flag} must be a list like 4.99,10,25, got {text!r:.60}") from None
