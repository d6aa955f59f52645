"""The errors that a user can cause and mend. Commands print them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class DcproxyError(Exception):
    """The base of every error whose message is meant for a user."""


class ConfigError(DcproxyError):
    """A setting or flag is wrong."""


class InputError(DcproxyError):
    """A directory, a search or another file cannot be read."""


class ModelError(DcproxyError):
    """A model cannot be written or opened, or lacks what a method needs."""


class PluginError(DcproxyError):
    """A plugin cannot be loaded, or broke its contract."""


class BackendError(DcproxyError):
    """A search server or a live directory cannot be reached, or refused a request."""


@contextmanager
def placed_at(place: str) -> Iterator[None]:
    """Puts a place, such as `file:line`, in front of the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def suggest(name: object, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid one, or else all of them."""
    names = sorted(valid)
    if nearest := get_close_matches(str(name).lower(), names, n=1):
        return f"did you mean {nearest[0]!r}?"
    return f"choose from {', '.join(names)}" if names else "there are none to choose from"
