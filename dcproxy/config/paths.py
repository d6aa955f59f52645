"""A category's path as a setting."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from dcproxy.contracts.answer import CategoryPath


def _split(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    if given.startswith("<http") and given.endswith(">"):  # A URI, as Turtle writes it.
        return (given[1:-1],)
    return tuple(name.strip() for name in given.split(">"))


PathSetting = Annotated[CategoryPath, BeforeValidator(_split), Field(min_length=1)]
"""`A > B`, or the list `[A, B]` when a name holds a `>`."""
