"""Finds the installed plugins and creates the ones that the configuration chooses."""

import inspect
from collections.abc import Callable, Iterable
from importlib.metadata import entry_points
from typing import Any, Generic, TypeVar

import pluggy
from pydantic import ValidationError

from dcproxy import hookspecs
from dcproxy.config.choice import Choice
from dcproxy.config.messages import explain
from dcproxy.contracts.directory import DirectorySource
from dcproxy.contracts.encoder import Encoder
from dcproxy.contracts.method import Classifier, Grouper, Namer, SelectionStrategy
from dcproxy.contracts.plugin import Options, Plugin
from dcproxy.contracts.search import SearchSource
from dcproxy.contracts.tags import TagWriter
from dcproxy.errors import ConfigError, PluginError, suggest

P = TypeVar("P", bound=Plugin)


class Plugins(dict[str, type[P]], Generic[P]):
    """The plugin classes of one kind, by name."""

    def __init__(self, kind: str, base: Callable[..., P], hook: pluggy.HookCaller) -> None:
        self.kind = kind
        try:
            offered = [plugin for package in hook() for plugin in package]
        except Exception as error:
            raise PluginError(f"{hook.name} failed: {type(error).__name__}: {error}") from error
        for plugin in offered:
            self._add(plugin, base, hook.name)

    def _add(self, plugin: Any, base: Any, hook: str) -> None:
        if not (isinstance(plugin, type) and issubclass(plugin, base) and hasattr(plugin, "name")):
            raise PluginError(f"{hook} returned {plugin!r}, which is not a {base.__name__} class with a name")
        if inspect.isabstract(plugin):
            missing = ", ".join(sorted(vars(plugin)["__abstractmethods__"]))
            raise PluginError(f"the {self.kind} {plugin.name!r} does not define {missing}")
        if (rival := self.setdefault(plugin.name, plugin)) is not plugin:
            raise PluginError(
                f"{rival.__module__} and {plugin.__module__} both offer a {self.kind} named {plugin.name!r}"
            )

    def __missing__(self, name: str) -> type[P]:
        if not name and (usual := [each for each in self.values() if vars(each).get("is_usual")]):
            return usual[0]
        raise ConfigError(f"unknown {self.kind} {name!r}; {suggest(name, self)}")

    def create(self, choice: Choice, *arguments: Any) -> P:
        """The chosen plugin, given its checked options and then `arguments`."""
        return self[choice.name](self.options(choice), *arguments)

    def options(self, choice: Choice) -> Options:
        try:
            return self[choice.name].options_model.model_validate(choice.options)
        except ValidationError as error:
            raise ConfigError(explain(error, lambda _: f"{self.kind} {choice.name!r}: ")) from None


class Registry:
    """Every plugin of the `dcproxy` entry-point group, and of the `extra` modules or objects."""

    def __init__(self, extra: Iterable[object] = ()) -> None:
        manager = pluggy.PluginManager("dcproxy")
        manager.add_hookspecs(hookspecs)
        for point in entry_points(group="dcproxy"):
            try:
                manager.register(point.load(), point.value)
            except Exception as error:
                raise PluginError(f"{point.value} failed to load: {type(error).__name__}: {error}") from error
        try:
            for plugin in extra:
                manager.register(plugin)
            manager.check_pending()
        except Exception as error:
            raise PluginError(f"a plugin failed to load: {type(error).__name__}: {error}") from error
        hook = manager.hook
        self.directories = Plugins("directory source", DirectorySource, hook.dcproxy_directory_sources)
        self.searches = Plugins("search source", SearchSource, hook.dcproxy_search_sources)
        self.strategies = Plugins("selection strategy", SelectionStrategy, hook.dcproxy_selection_strategies)
        self.classifiers = Plugins("classifier", Classifier, hook.dcproxy_classifiers)
        self.encoders = Plugins("encoder", Encoder, hook.dcproxy_encoders)
        self.groupers = Plugins("grouper", Grouper, hook.dcproxy_groupers)
        self.namers = Plugins("namer", Namer, hook.dcproxy_namers)
        self.tag_writers = Plugins("tag writer", TagWriter, hook.dcproxy_tag_writers)

    @property
    def kinds(self) -> list[Plugins[Any]]:
        return list(vars(self).values())
