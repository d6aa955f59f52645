"""Turns the sources that a user names into one stream of records."""

from dcproxy.directory.sources.reading import read_sources

__all__ = ["read_sources"]
