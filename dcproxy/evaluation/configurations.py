"""Reads what `--compare` names: a few words, such as `paper,flat,classifier.epsilon=1`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml

from dcproxy.config.load import load_config
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.errors import ConfigError, suggest
from dcproxy.files.opening import local_path

_PRESETS = get_args(MethodSettings.model_fields["preset"].annotation)
_PLUGIN_KEYS = ("method.strategy", "method.classifier")
_PART = re.compile(r"(?:\[[^\]]*\]|[^,])+")


def read_configurations(
    names: Sequence[str], file: Path | None, flags: Mapping[str, Any], registry: Registry
) -> dict[str, Config]:
    """Each name's settings, over those of `file` and the dotted `flags`. Without names, those alone."""
    if not names:
        config = load_config(file, registry, flags)
        chosen = [flags.get(f"{key}.name") for key in _PLUGIN_KEYS]
        return {",".join(filter(None, [config.method.preset, *chosen])): config}
    configurations = {}
    for name in names:
        if name in configurations:
            raise ConfigError(f"--compare {name} is given twice")
        try:
            configurations[name] = _read(name, file, flags, registry)
        except ConfigError as error:
            raise ConfigError(f"--compare {name}: {error}") from None
    return configurations


def _read(name: str, file: Path | None, flags: Mapping[str, Any], registry: Registry) -> Config:
    parts = [part.strip() for part in _PART.findall(name) if part.strip()]
    if not parts:
        raise ConfigError("name a preset, a strategy, a classifier, a YAML file or a KEY=VALUE")
    own: dict[str, Any] = {}
    for part in parts:
        key, value = _setting(part) if "=" in part else _word(part, registry)
        if own.setdefault(key, value) != value:
            raise ConfigError(f"{part} is a second value for {key}; give --compare once for each")
    return _load(own.pop("config", file), {**flags, **own}, registry)


def _word(word: str, registry: Registry) -> tuple[str, Any]:
    if word.lower().endswith((".yaml", ".yml")):
        return "config", local_path(word)
    keys = (
        dict.fromkeys(registry.classifiers, "method.classifier.name")
        | dict.fromkeys(registry.strategies, "method.strategy.name")
        | dict.fromkeys(_PRESETS, "method.preset")
    )
    if word.lower() not in keys:
        raise ConfigError(f"{word!r} is no preset, strategy, classifier or YAML file; {suggest(word, keys)}")
    return keys[word.lower()], word.lower()


def _setting(part: str) -> tuple[str, Any]:
    key, _, text = (each.strip() for each in part.partition("="))
    if key == "model":
        return key, local_path(text)
    if not key.startswith(("method.", "build.words.")):
        key = f"method.{key}"
    try:
        value = yaml.safe_load(text)
    except yaml.YAMLError:
        value = None
    if value is None:
        raise ConfigError(f"{part}: write a value as in YAML, such as 10, false or [a, b]")
    return f"{key}.name" if key in _PLUGIN_KEYS else key, value


def _load(file: Path | None, flags: dict[str, Any], registry: Registry) -> Config:
    """A plugin's options need its name beside them, which the preset or the file may hold."""
    options = {
        key: value
        for key, value in flags.items()
        if key.startswith(tuple(f"{each}." for each in _PLUGIN_KEYS)) and not key.endswith(".name")
    }
    others = {key: value for key, value in flags.items() if key not in options}
    method = load_config(file, registry, others).method.resolved()
    for key, choice in zip(_PLUGIN_KEYS, (method.strategy, method.classifier), strict=True):
        if any(option.startswith(key) for option in options):
            others[f"{key}.name"] = choice.name
    return load_config(file, registry, others | options)
