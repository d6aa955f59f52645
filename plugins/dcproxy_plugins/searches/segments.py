"""Puts a user's text into the path of a request to the backend."""

from urllib.parse import quote

from dcproxy.errors import ConfigError


def segment(text: str, safe: str = "") -> str:
    """The text as one segment of a path, which must not lead to another."""
    if text in (".", ".."):
        raise ConfigError(f"{text!r} cannot stand in the backend's path")
    return quote(text, safe=safe)
