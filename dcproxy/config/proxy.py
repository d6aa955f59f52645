"""The upstream, proxy and routes sections."""

from dcproxy.contracts.plugin import Options


class UpstreamSettings(Options):
    pass


class ProxySettings(Options):
    pass


class Route(Options):
    pass
