"""Parses JSON as scripts write it, NaN included, and names the line of a fault."""

import json
import re
from typing import Any

from dcproxy.errors import InputError

SPACE = re.compile(r"\s*")
DECODER = json.JSONDecoder()


def json_values(text: str, name: str, first_line: int = 1) -> list[Any]:
    """The values that follow one another in `text`: usually one."""
    values = []
    at = 0
    try:
        while (space := SPACE.match(text, at)) and space.end() < len(text):
            value, at = DECODER.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        line = first_line + text.count("\n", 0, min(error.pos, len(text.rstrip())))
        raise InputError(f"{name}:{line}: is not valid JSON: {error.msg.removesuffix(' at')}") from None
    except RecursionError:
        raise InputError(f"{name}:{first_line}: the JSON is nested too deeply") from None
    except ValueError:
        raise InputError(f"{name}:{first_line}: a number in the JSON is too long") from None
    return values


def flattened(entry: dict[str, Any], levels: int = 3) -> dict[str, Any]:
    """`{"a.b": 1}` for `{"a": {"b": 1}}`."""
    if not levels or dict not in map(type, entry.values()):
        return entry
    flat = {}
    for key, value in entry.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": item for inner, item in flattened(value, levels - 1).items()})
        else:
            flat[key] = value
    return flat
