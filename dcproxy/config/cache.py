"""The cache section."""

from dcproxy.contracts.plugin import Options


class CacheSettings(Options):
    pass
