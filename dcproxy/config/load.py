"""Joins a YAML file and command-line flags into checked settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from dcproxy.config.file import ConfigFile
from dcproxy.config.messages import Key, explain
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.errors import ConfigError


def load_config(file: Path | None, registry: Registry, flags: Mapping[str, Any] | None = None) -> Config:
    """The settings in `file` under `flags`, whose keys are dotted. A flag that is None was not given."""
    saved = ConfigFile(file) if file else None
    values = saved.values if saved else {}
    given = {tuple(key.split(".")): value for key, value in (flags or {}).items() if value is not None}
    for key, value in given.items():
        _override(values, key, value.absolute() if isinstance(value, Path) else value)

    def place(key: Key) -> str:
        from_flag = any(key == flag or (*key, "name") == flag for flag in given)
        return saved.place(key) if saved and not from_flag else ""

    context = {"registry": registry, "folder": file.absolute().parent if file else Path()}
    try:
        return Config.model_validate(values, context=context)
    except ValidationError as error:
        raise ConfigError(explain(error, place)) from None


def _override(values: dict[str, Any], key: tuple[str, ...], value: Any) -> None:
    for part in key[:-1]:
        if not isinstance(values.get(part), dict):
            values[part] = {}
        values = values[part]
    if key[-1] == "name" and values.get("name", value) != value:
        values.clear()  # The file's options were meant for another plugin.
    values[key[-1]] = value
