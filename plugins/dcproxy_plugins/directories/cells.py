"""The text of a cell or a JSON value."""

import html
import math
import re
from collections.abc import Mapping
from typing import Any

from dcproxy.toolkit.directories import plain_text

Row = Mapping[str, Any]

HTML = re.compile(r"</\w+>|<br\b|&(?:amp|nbsp|quot|#\d+);", re.I)
ENTITY = re.compile(r"&#?\w{1,10};")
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


def unescaped(text: str) -> str:
    """Reads only whole entities: `R&D` and `?a=1&copy=2` stay as they are."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def name_text(text: str) -> str:
    """A category's name without entities and runs of white space."""
    return " ".join(unescaped(text).split())


def joined_text(row: Row, columns: tuple[str, ...]) -> str:
    """The text of several columns, without the HTML that shops export."""
    text = " ".join([text for column in columns if (text := cell_text(row.get(column)))])
    return plain_text(text) if HTML.search(text) else text
