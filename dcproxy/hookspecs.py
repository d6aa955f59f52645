"""The hooks through which a package offers plugins. Each runs once, at start-up."""

from collections.abc import Iterable

import pluggy

from dcproxy.contracts.directory import DirectorySource
from dcproxy.contracts.encoder import Encoder
from dcproxy.contracts.method import Classifier, Grouper, Namer, SelectionStrategy
from dcproxy.contracts.search import SearchSource
from dcproxy.contracts.tags import TagWriter

hookspec = pluggy.HookspecMarker("dcproxy")
hookimpl = pluggy.HookimplMarker("dcproxy")


@hookspec
def dcproxy_directory_sources() -> Iterable[type[DirectorySource]]:
    """The classes that read directories."""
    raise NotImplementedError


@hookspec
def dcproxy_search_sources() -> Iterable[type[SearchSource]]:
    """The classes that translate a backend's searches."""
    raise NotImplementedError


@hookspec
def dcproxy_selection_strategies() -> Iterable[type[SelectionStrategy]]:
    """The classes that pick training data for a pruned tree."""
    raise NotImplementedError


@hookspec
def dcproxy_classifiers() -> Iterable[type[Classifier]]:
    """The classes that score hits."""
    raise NotImplementedError


@hookspec
def dcproxy_encoders() -> Iterable[type[Encoder]]:
    """The classes that turn a document into terms and a vector."""
    raise NotImplementedError


@hookspec
def dcproxy_groupers() -> Iterable[type[Grouper]]:
    """The classes that find the hits that belong together."""
    raise NotImplementedError


@hookspec
def dcproxy_namers() -> Iterable[type[Namer]]:
    """The classes that name a group of hits."""
    raise NotImplementedError


@hookspec
def dcproxy_tag_writers() -> Iterable[type[TagWriter]]:
    """The classes that write tags into a backend's documents."""
    raise NotImplementedError
