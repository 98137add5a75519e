"""Tables for a paper."""

from collections.abc import Sequence

from bidlab.reports.view import Sheet

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[*"}  # or a row's end would read them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "\n": " ",
    }
)


def to_latex(sheet: Sheet) -> str:
    """Return a booktabs `tabular`, to be input in a table of the user's."""
    names = sheet.text_columns
    lines = [
        rf"% {sheet.title}. Needs \usepackage{{booktabs}}.",
        r"{\footnotesize\setlength{\tabcolsep}{4pt}%",
        rf"\begin{{tabular}}{{{'l' * names}{'r' * (len(sheet.header) - names)}}}",
        r"\toprule",
        _row([*map(_escape, sheet.header[:names]), *map(_stacked, sheet.header[names:])]),
        r"\midrule",
    ]
    for number, row in enumerate(sheet.rows):
        if number and row[0]:
            lines.append(r"\addlinespace")
        numbers = (_escape(cell).replace("-", "$-$") for cell in row[names:])
        lines.append(_row([*map(_escape, row[:names]), *numbers]))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", ""])


def _escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _stacked(title: str) -> str:
    """Break a column's title in two, so that the table fits a page."""
    if " " not in title:
        return _escape(title)
    first, rest = map(_escape, title.split(" ", 1))
    return rf"\shortstack[r]{{{first}\\{rest}}}"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
