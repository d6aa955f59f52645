"""Flags that several commands share, and the settings that they override."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from dcproxy.config.load import load_config
from dcproxy.config.root import Config
from dcproxy.registry import Registry

Command = TypeVar("Command", bound=Callable[..., Any])

SETTING_OF_FLAG = {
    "model": "model",
    "preset": "method.preset",
    "strategy": "method.strategy.name",
    "classifier": "method.classifier.name",
    "search": "search.name",
    "upstream": "upstream.url",
    "host": "listen.host",
    "port": "listen.port",
    "workers": "listen.workers",
    "redis": "cache.redis.url",
    "language": "build.words.language",
}

config_flag = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A YAML file of settings. Flags override it.",
)
model_flag = click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A folder that `dcproxy build` wrote.  [default: the starter directory]",
)
preset_flag = click.option(
    "--preset", type=click.Choice(["default", "paper"]), help="`paper` is Deep Classifier as published."
)


def method_flags(command: Command) -> Command:
    """--preset, --strategy and --classifier."""
    strategy = click.option("--strategy", metavar="NAME", help="A selection strategy; see `dcproxy plugins`.")
    classifier = click.option("--classifier", metavar="NAME", help="A classifier; see `dcproxy plugins`.")
    return preset_flag(strategy(classifier(command)))


def backend_flags(command: Command) -> Command:
    """--search and --upstream."""
    search = click.option(
        "--search", metavar="NAME", help="The kind of backend: elasticsearch (also OpenSearch), solr, http..."
    )
    upstream = click.option("--upstream", metavar="URL", help="The backend's address.")
    return search(upstream(command))


def configure(config: Path | None = None, **flags: Any) -> tuple[Config, Registry]:
    """The settings and plugins for a command, from --config and the flags of `SETTING_OF_FLAG`."""
    registry = Registry()
    overrides = {SETTING_OF_FLAG[flag]: value for flag, value in flags.items()}
    return load_config(config, registry, overrides), registry
