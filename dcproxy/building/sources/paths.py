"""A category's path, tidied and checked against the limits."""

from collections.abc import Iterable

from dcproxy.contracts.answer import CategoryPath
from dcproxy.errors import InputError

MAX_DEPTH = 32
MAX_NAME_CHARACTERS = 500


def checked_path(names: Iterable[str], place: str) -> CategoryPath:
    """The names, trimmed and without blank ones. `place` starts the message if they pass a limit."""
    path = tuple(filter(None, map(str.strip, names)))
    if len(path) > MAX_DEPTH:
        start = " > ".join(path[:3])[:80]
        raise InputError(f"{place}: the path '{start} > …' is {len(path):,} deep; the limit is {MAX_DEPTH}")
    for name in path:
        if len(name) > MAX_NAME_CHARACTERS:
            raise InputError(
                f"{place}: the name '{name[:40]}…' has {len(name):,} characters; "
                f"the limit is {MAX_NAME_CHARACTERS}"
            )
    return path
