"""One HTML page that needs no other file."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from bidlab.reports.view import Sheet

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
.table { overflow-x: auto; margin: 1.5rem 0 }
table { border-collapse: collapse; border-block: 2px solid; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; padding-bottom: 0.4rem; min-width: 20rem }
th { border-bottom: 1px solid; vertical-align: bottom }
th, td { padding: 0.2rem 0.7rem; text-align: left }
tr.first + tr.first td, tr:not(.first) + tr.first td { border-top: 1px solid #ddd }
.number { text-align: right } td.number { white-space: nowrap }
figure { margin: 2rem 0; break-inside: avoid } img { max-width: 100% }
figcaption, .note { color: #444; max-width: 48rem }
"""


def page(title: str, parts: Iterable[str]) -> str:
    """Return a whole page around parts that the other functions made."""
    head = (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<link rel="icon" href="data:,">\n<title>{escape(title)}</title>\n<style>{_STYLE}</style>'
    )
    return "\n".join([head, f"<h1>{escape(title)}</h1>", *parts, "</html>\n"])


def heading(text: str) -> str:
    """Return a section's heading."""
    return f"<h2>{escape(text)}</h2>"


def note(text: str) -> str:
    """Return a paragraph."""
    return f'<p class="note">{escape(text)}</p>'


def figure(png: bytes, caption: str, wide: bool) -> str:
    """Return an embedded picture."""
    source, text = f"data:image/png;base64,{b64encode(png).decode()}", escape(caption)
    image = f'<img src="{source}" alt="{text}" width="{1024 if wide else 600}">'
    return f"<figure>{image}<figcaption>{text}</figcaption></figure>"


def table(sheet: Sheet) -> str:
    """Return a table."""

    def row(cells: Sequence[str], tag: str) -> str:
        kinds = ["text"] * sheet.text_columns + ["number"] * (len(cells) - sheet.text_columns)
        pairs = zip(kinds, map(escape, cells), strict=True)
        opening = '<tr class="first">' if cells[0] else "<tr>"
        return opening + "".join(f'<{tag} class="{k}">{c}</{tag}>' for k, c in pairs) + "</tr>"

    body = "\n".join(row(each, "td") for each in sheet.rows)
    return (
        f'<div class="table"><table><caption>{escape(sheet.title)}</caption>\n'
        f"<thead>{row(sheet.header, 'th')}</thead>\n<tbody>\n{body}\n</tbody></table></div>"
    )
