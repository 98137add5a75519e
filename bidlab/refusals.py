"""Pydantic's refusal of some settings or of a document, in one line."""

from pydantic import ValidationError


def first_refusal(
    error: ValidationError, noun: str = "setting"
) -> tuple[tuple[int | str, ...], str]:
    """Return the keys that lead to the fault, none if it is a combination, and what is wrong."""
    # A misspelt name is both unknown and missing; the first says more.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    rule = first["msg"].removeprefix("Input ")
    problem = {
        "extra_forbidden": f"there is no such {noun}",
        "missing": f"this {noun} is missing",
        "model_type": f"expected keys and values, got {first['input']!r:.60}",
        "value_error": str(first.get("ctx", {}).get("error")),
    }.get(first["type"], f"{rule}, got {first['input']!r:.60}")
    return first["loc"], problem
