"""The text of a cell or a JSON value."""

import html
import math
import re
from collections.abc import Mapping
from typing import Any

from dcproxy.toolkit.directories import plain_text

Row = Mapping[str, Any]
Placed = tuple[str, Row]
"""A row with its place, such as `shop.csv:7`."""

HTML = re.compile(r"</\w+>|<br\b|&(?:amp|nbsp|quot|#\d+);", re.I)
BLOCK_EDGE = re.compile(r"(?=</(?:p|div|li|h\d|t[dh]|d[td]|pre)>|<(?:br|p|li|h\d)[ />])|\n\n", re.I)
_BREAK = "\ufdd5"  # A code point that no text holds, and that is not white space.
ENTITY = re.compile(r"&#?\w{1,10};")
INDENT = re.compile(r"^(?:(?:[\s│|]*(?:[├└]─+|[|`+\\]--+)|(?:[–—] )+|--+|\s*(?:[-•◦▪]|\*+)\s))?\s*")
"""The lines that `tree` draws, WordPress's dashes, or a bullet, and white space."""
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")


def cell_text(value: Any) -> str:
    """A spreadsheet's 2024.0 reads as 2024, a missing value as nothing, and a list as its items."""
    if isinstance(value, str):
        return (value if value.isprintable() else INVISIBLE.sub("", value)).strip()
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, list):
        return ", ".join(filter(None, (cell_text(item) for item in value if not isinstance(item, list))))
    return "" if value is None or isinstance(value, dict) else str(value)


def indented_text(value: Any) -> str:
    """A cell's text with the white space before it, which may show its level."""
    if not isinstance(value, str) or not value[:1].isspace():
        return cell_text(value)
    return value[: -len(value.lstrip())] + text if (text := cell_text(value)) else ""


def indent_of(line: str) -> tuple[int, int]:
    """Its white space, and then the width of its marks. An indented line's bullet adds no depth."""
    text = (line := line.expandtabs()).lstrip()
    space, marks = len(line) - len(text), len(text) - len(INDENT.sub("", text))
    return space, 0 if space and text[:1] in "-*•◦▪–—" else marks


def unescaped(text: str) -> str:
    """Reads only whole entities: `R&D` and `?a=1&copy=2` stay as they are."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def name_text(text: str) -> str:
    """A category's name without entities and runs of white space."""
    return " ".join(unescaped(text).split())


def joined_text(row: Row, columns: tuple[str, ...], lines: bool = False) -> str:
    """The text of several columns, without the HTML that shops export. With `lines`, blocks stay apart."""
    text = ("\n" if lines else " ").join([text for column in columns if (text := cell_text(row.get(column)))])
    return (html_lines(text) if lines else plain_text(text)) if HTML.search(text) else text


def html_lines(markup: str) -> str:
    """The text with a line for each block, so that a heading or a signature stays apart."""
    lines = plain_text(BLOCK_EDGE.sub(_BREAK, markup)).split(_BREAK)
    return "\n".join(filter(None, map(str.strip, lines)))
