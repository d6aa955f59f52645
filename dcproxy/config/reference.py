"""Lists settings with their defaults and help, for `dcproxy plugins` and the manual."""

from collections.abc import Iterator
from typing import Any, NamedTuple, get_args, get_origin

from pydantic_core import to_json

from dcproxy.config.choice import Choice
from dcproxy.contracts.plugin import Options


class Setting(NamedTuple):
    """`default` is JSON, which YAML reads too, or the word `required` or `unset`."""

    key: str
    default: str
    help: str


def settings_of(
    options: type[Options], prefix: str = "", defaults: Options | None = None
) -> Iterator[Setting]:
    """Every key of `options`, with those of nested sections under dotted names."""
    for name, field in options.model_fields.items():
        key = prefix + (field.alias or name)
        default = getattr(defaults, name) if defaults else field.get_default(call_default_factory=True)
        help_text = " ".join((field.description or "").split())
        if not isinstance(default, Options):
            yield Setting(
                key, "required" if field.is_required() and not defaults else _shown(default), help_text
            )
        if section := _section(field.annotation):
            inner = f"{key}[]." if get_origin(field.annotation) in (tuple, list) else f"{key}."
            yield from settings_of(section, inner, default if isinstance(default, Options) else None)


def _section(annotation: Any) -> type[Options] | None:
    for kind in (annotation, *get_args(annotation)):
        if isinstance(kind, type) and issubclass(kind, Options):
            return kind
    return None


def _shown(default: Any) -> str:
    value = default.name or None if isinstance(default, Choice) else default
    text = to_json(value, fallback=str).decode().removesuffix(".0").strip('"')
    return "unset" if value is None else text or '""'
