"""What every plugin must satisfy."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar

from dcproxy.config.choice import Choice
from dcproxy.config.reference import settings_of
from dcproxy.config.registry import Registry
from dcproxy.hookspecs import hookimpl


class PluginContract:
    plugin: ClassVar[Any]
    """The class under test. It need not be installed."""
    options: ClassVar[Mapping[str, Any]] = MappingProxyType({})
    """The options to test it with."""
    _hook: ClassVar[str]

    def test_it_has_a_plain_name_and_a_description(self) -> None:
        self._registry()
        assert re.fullmatch(r"[a-z][a-z0-9-]*", self.plugin.name), "use lower case, digits and hyphens"
        assert self.plugin.__doc__, "`dcproxy plugins` shows the first line of the class's docstring"

    def test_every_option_has_help(self) -> None:
        bare = [setting.key for setting in settings_of(self.plugin.options_model) if not setting.help]
        assert not bare, f"put a docstring under {', '.join(bare)}"

    def _registry(self) -> Registry:
        offer = hookimpl(lambda: [self.plugin])
        return Registry([type("Package", (), {self._hook: staticmethod(offer)})])

    def _choice(self) -> Choice:
        return Choice(name=self.plugin.name, **self.options)
