"""The listen, metrics and log sections."""

from dcproxy.contracts.plugin import Options


class ListenSettings(Options):
    pass


class MetricsSettings(Options):
    pass


class LogSettings(Options):
    pass
