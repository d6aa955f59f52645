"""The contract of search sources."""

from dcproxy.contracts.plugin import Plugin


class SearchSource(Plugin):
    """Translates one kind of backend's requests and responses."""
