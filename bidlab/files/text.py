"""The text of a user's file."""

from pathlib import Path

from _bidlab.storage import PathLike

MAX_BYTES = 100_000_000


def read_text(path: PathLike, max_bytes: int = MAX_BYTES) -> str:
    """Return a UTF-8 file's text, with no byte-order mark and with Unix line ends."""
    with Path(path).open("rb") as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise ValueError(f"{path} is larger than the limit of {max_bytes // 10**6} MB")
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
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
    return text
