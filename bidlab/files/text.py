"""The text of a user's file."""

import unicodedata
from pathlib import Path

from _bidlab.storage import PathLike

MAX_BYTES = 100_000_000


def read_bytes(path: PathLike) -> bytes:
    """Return a file's content, or refuse it as too large."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    return data


def read_text(path: PathLike) -> str:
    """Return a UTF-8 file's text, with Unix line ends, composed accents and no byte-order mark."""
    data = read_bytes(path).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8 "
            "(in a spreadsheet, as 'CSV UTF-8')"
        ) from None
    if not text or text.isspace():
        raise ValueError(f"{path} is empty")
    for control in "\0\x1b":  # invisible in a name, and able to steer a terminal
        if (at := text.find(control)) >= 0:
            line = text.count("\n", 0, at) + 1
            raise ValueError(f"{path}, line {line}: remove the control character {control!r}")
    return unicodedata.normalize("NFC", text)
