"""Pydantic's refusal of some settings, in one line."""

from pydantic import ValidationError


def first_refusal(error: ValidationError) -> tuple[str, str]:
    """Return the setting at fault, or "" if it is their combination, and what is wrong.

    Examples
    --------
    >>> from bidlab.experiments.auction import Settings
    >>> try:
    ...     Settings(domain="gsvm", clock_rounds="many")
    ... except ValidationError as error:
    ...     first_refusal(error)
    ('clock_rounds', "should be a valid integer, got 'many'")
    """
    # A misspelt setting is both unknown and missing; the first says more.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    rule = first["msg"].removeprefix("Input ").partition(", unable")[0]
    problem = {
        "extra_forbidden": "there is no such setting",
        "missing": "this setting is needed",
        "value_error": first["msg"].removeprefix("Value error, "),
    }.get(first["type"], f"{rule}, got {first['input']!r:.60}")
    return str(first["loc"][0]) if first["loc"] else "", problem
