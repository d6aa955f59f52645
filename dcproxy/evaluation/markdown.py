"""Tables that line up in a terminal and are Markdown too."""

import re
from collections.abc import Mapping, Sequence

from dcproxy.console.printable import printable

ABSENT = "-"
_MARKUP = re.compile(r"[|\\<`*\[]")


def table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """The first `text_columns` columns align left and the rest, the numbers, right."""
    cells = [[_escape(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    rule = ["-" * (width - 1) + ("-" if place < text_columns else ":") for place, width in enumerate(widths)]

    def line(row: Sequence[str]) -> str:
        padded = (
            cell.ljust(width) if place < text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [cells[0], rule, *cells[1:]]))


def section(title: str, rows: Sequence[Mapping[str, str]]) -> str:
    """A titled table of rows with the same keys, without its empty columns. Nothing if only one is left."""
    header = [name for name in (rows[0] if rows else ()) if any(row[name] != ABSENT for row in rows)]
    return (
        f"{title}\n\n{table(header, [[row[name] for name in header] for row in rows])}" if header[1:] else ""
    )


def number(value: float | None, form: str = ".3f") -> str:
    return ABSENT if value is None else format(value, form)


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
