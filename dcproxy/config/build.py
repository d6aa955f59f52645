"""The build section."""

from dcproxy.config.words import WordSettings
from dcproxy.contracts.plugin import Options


class BuildSettings(Options):
    """How `dcproxy build` makes a model."""

    words: WordSettings = WordSettings()
    """How text becomes words."""
