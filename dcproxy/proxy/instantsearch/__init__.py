"""Serves the topics to InstantSearch's hierarchical menu, as if they were attributes of the index."""

from dcproxy.proxy.instantsearch.serving import search_with_menu

__all__ = ["search_with_menu"]
