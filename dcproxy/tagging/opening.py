"""Opens what the configuration names for tagging one index."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from urllib.parse import quote

from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.config.tags import TagSettings
from dcproxy.contracts.tags import TagWriter, Target
from dcproxy.errors import ConfigError
from dcproxy.tagging.values import Tagger
from dcproxy.wire.connection import Connection, ConnectionOptions


class _Backend(Connection):
    retries = 7
    tls_advice = "for a private CA, set upstream.ca_file"
    credentials_advice = "give credentials with --header that may read, write and set up the index"


@contextmanager
def open_writer(
    config: Config, registry: Registry, index: str, headers: Mapping[str, str], tagger: Tagger
) -> Iterator[TagWriter]:
    if (kind := _name(config)) not in registry.tag_writers:
        able = ", ".join(sorted(registry.tag_writers))
        raise ConfigError(f"search: {kind!r} cannot be tagged; these can: {able}")
    upstream, tags = config.upstream, config.tags or TagSettings()
    if not upstream.url:
        raise ConfigError("set upstream.url to the backend's address, or give --upstream")
    if not index.strip("."):
        raise ConfigError("name the index or collection to tag, with --index or search.index")
    if (field := tag_fields(config, registry)[0]) in tagger.text_paths:
        raise ConfigError(f"tags.field: {field} is where a document's text is; choose an unused name")
    options = upstream.model_dump(include={"ca_file", "cert_file", "key_file", "timeout_seconds"})
    categories = tagger.engine.model.manifest.categories + len(tagger.engine.edits.added)
    target = Target(index, field, tagger.text_paths, config.search.options, categories, tags.accept)
    location = f"{upstream.url}/{quote(index, safe=',*')}"
    with closing(_Backend(location, ConnectionOptions(headers=dict(headers), **options))) as backend:
        yield registry.tag_writers.create(Choice(name=kind), backend, target)


def can_tag(config: Config, registry: Registry) -> bool:
    return _name(config) in registry.tag_writers


def tag_fields(config: Config, registry: Registry) -> tuple[str, ...]:
    """The field that `dcproxy tag` writes, then any other that may hold an index's tags."""
    if config.tags and config.tags.field:
        return (config.tags.field,)
    return registry.tag_writers.get(_name(config), TagWriter).usual_fields


def _name(config: Config) -> str:
    """The `http` search source stands for the backend that its preset names, in any letter case."""
    preset = config.search.options.get("preset")
    return str(preset).lower() if preset else config.search.name
