"""Words for settings that fail their check. Values are never shown, since they may be secrets."""

import re
from collections.abc import Callable

from pydantic import ValidationError

from dcproxy.errors import suggest

Key = tuple[str | int, ...]


def dotted(key: Key) -> str:
    """`routes[0].method` for ("routes", 0, "method")."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")


def explain(error: ValidationError, place: Callable[[Key], str]) -> str:
    """One line for each mistake: its place, its key and what is wrong."""
    lines = []
    for detail in error.errors():
        message = detail["msg"].removeprefix("Value error, ")
        if detail["type"] == "model_type":
            message = "Input should be a mapping of keys to values"
        elif detail["type"] == "literal_error" and (names := re.findall("'(.*?)'", message)):
            message = f"unknown value; {suggest(detail['input'], names)}"
        key = dotted(detail["loc"])
        lines.append(f"{place(detail['loc'])}{key + ': ' if key else ''}{message}")
    return "\n".join(lines)
