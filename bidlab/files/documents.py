"""JSON and TOML documents, with errors that name the way to the faulty entry."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from _bidlab.storage import PathLike
from bidlab.files.text import CONTROLS
from bidlab.refusals import first_refusal

Schema = TypeVar("Schema")
Place = Sequence[int | str]  # the keys and indices that lead to an entry

MAX_BYTES = 30_000_000  # parsed, a document takes about 30 times its size
_UNPRINTABLE = re.compile(f"[{CONTROLS}\ud800-\udfff]")
_REPEATED = object()  # JSON parsers keep the last of two equal keys, and so would lose data


class Document:
    """The parsed text of a JSON or TOML file."""

    def __init__(self, path: PathLike, text: str, toml: bool) -> None:
        if len(text) > MAX_BYTES:
            raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        self.path, self._suspect = path, "\\" in text  # only an escape can hide a control character
        try:
            self.content: Any = (
                tomllib.loads(text) if toml else json.loads(text, object_pairs_hook=self._entries)
            )
        except (ValueError, RecursionError) as error:
            last = text.rstrip().count("\n") + 1
            problem = str(error).replace("end of document", f"line {last}, the end")
            kind = "TOML" if toml else "JSON"
            raise ValueError(f"{path} is not valid {kind}: {problem}") from None
        pending: list[tuple[Place, Any]] = [((), self.content)] if self._suspect else []
        while pending:
            place, entry = pending.pop()
            if entry is _REPEATED:
                raise self.error(place, "this key is repeated")
            for name in (*place[-1:], entry):
                if isinstance(name, str) and (found := _UNPRINTABLE.search(name)):
                    raise self.error(place, f"remove the control character {found[0]!r}")
            if isinstance(entry, dict | list):
                within = entry.items() if isinstance(entry, dict) else enumerate(entry)
                pending += [((*place, key), each) for key, each in within]

    def validate(self, schema: type[Schema]) -> Schema:
        """Return the content as `schema`, a type that pydantic knows."""
        try:
            return TypeAdapter(schema).validate_python(self.content)
        except ValidationError as error:
            raise self.error(*first_refusal(error, "key")) from None

    def error(self, place: Place, problem: str) -> ValueError:
        """Return an error about the entry at `place`."""
        way = "".join(f"[{it}]" if isinstance(it, int) else f".{repr(it)[1:-1]}" for it in place)
        return ValueError(f"{self.path}: {way.lstrip('.') or 'top'}: {problem}")

    def _entries(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(entries := dict(pairs)) < len(pairs):
            entries[Counter(key for key, _ in pairs).most_common(1)[0][0]] = _REPEATED
            self._suspect = True
        return entries
