"""JSON and TOML documents, with errors that name the line."""

import json
import re
import tomllib
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from _bidlab.storage import PathLike
from bidlab.refusals import first_refusal

Schema = TypeVar("Schema")
Place = Sequence[int | str]  # the keys and indices that lead to an entry

MAX_BYTES = 30_000_000  # parsed, a document takes about 30 times its size
_BRACKET = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*'|#.*|([][{}])""")


class _RepeatedKeyError(ValueError):
    """JSON parsers keep the last of two equal keys, and so would lose data."""


class Document:
    """The parsed text of a JSON or TOML file."""

    def __init__(self, path: PathLike, text: str, toml: bool) -> None:
        if len(text) > MAX_BYTES:
            raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        self.content: Any
        self.path, self._text = path, text
        self._loads: Callable[[str], Any] = tomllib.loads if toml else _load_json
        try:
            self.content = self._loads(text)
        except _RepeatedKeyError as error:
            raise ValueError(f"{path}, line {self._line(None)}: {error}") from None
        except (ValueError, RecursionError) as error:
            last = text.rstrip().count("\n") + 1
            problem = str(error).replace("end of document", f"line {last}, the end")
            raise ValueError(
                f"{path} is not valid {'TOML' if toml else 'JSON'}: {problem}"
            ) from None

    def validate(self, schema: type[Schema]) -> Schema:
        """Return the content as `schema`, a type that pydantic knows."""
        try:
            return TypeAdapter(schema).validate_python(self.content)
        except ValidationError as error:
            raise self.error(*first_refusal(error, "key")) from None

    def error(self, place: Place, problem: str) -> ValueError:
        """Return an error about the entry at `place`."""
        entry = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)
        line = self._line(place[: _depth(self.content, place)])
        return ValueError(f"{self.path}, line {line}: {entry.lstrip('.') or 'top'}: {problem}")

    def _line(self, place: Place | None) -> int:
        """Return the first line by which the text has the entry, or has repeated a key.

        The parsers keep no positions, so this bisects on the text's beginnings, closed off.
        """
        ends = [match.start() for match in re.finditer("\n", self._text + "\n")]

        def has_entry(line: int) -> bool:
            for end in ends[line : line + 5]:  # a line may end between a key and its value
                with suppress(json.JSONDecodeError, tomllib.TOMLDecodeError):
                    try:
                        content = self._loads(_closed(self._text[:end]))
                    except _RepeatedKeyError:
                        return True
                    return place is not None and _depth(content, place) == len(place)
            return False

        return bisect_left(range(len(ends) - 1), True, key=has_entry) + 1


def _load_json(text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(entries := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise _RepeatedKeyError(f"the key {key!r} is repeated")
        return entries

    return json.loads(text, object_pairs_hook=unique)


def _closed(beginning: str) -> str:
    closers: list[str] = []
    for bracket in filter(None, _BRACKET.findall(beginning)):
        if bracket in "[{":
            closers.append("]" if bracket == "[" else "}")
        elif closers:
            closers.pop()
    return beginning.rstrip().removesuffix(",") + "\n" + "".join(reversed(closers))


def _depth(content: Any, place: Place) -> int:
    """Return how many steps of the way to `place` exist."""
    for depth, key in enumerate(place):
        if isinstance(content, list) and isinstance(key, int) and key < len(content):
            content = content[key]
        elif isinstance(content, dict) and key in content:
            content = content.get(key)
        else:
            return depth
    return len(place)
