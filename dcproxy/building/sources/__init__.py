"""Turns the sources that a user names into one stream of records."""

from dcproxy.building.sources.reading import read_sources

__all__ = ["read_sources"]
