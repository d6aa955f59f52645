"""Helpers for search sources. Those that edit JSON or URLs keep the bytes that they do not change."""

from dcproxy.files.delimited import find_table
from dcproxy.files.jsonlines import line_values
from dcproxy.files.opening import open_files
from dcproxy.wire.fields import (
    USUAL,
    chosen_text,
    guess_fields,
    texts,
    values_at,
    wanted_paths,
    with_highlights,
)
from dcproxy.wire.lucene import lucene_words
from dcproxy.wire.markup import plain_text
from dcproxy.wire.mending import read_json
from dcproxy.wire.parameters import drop_parameters, parameter_pairs, read_parameters, segment, set_parameters
from dcproxy.wire.splice import (
    add_member,
    array_of,
    items,
    members,
    object_of,
    pieces_of,
    replace,
    take_member,
    value_at,
    without_member,
)

__all__ = [
    "USUAL",
    "add_member",
    "array_of",
    "chosen_text",
    "drop_parameters",
    "find_table",
    "guess_fields",
    "items",
    "line_values",
    "lucene_words",
    "members",
    "object_of",
    "open_files",
    "parameter_pairs",
    "pieces_of",
    "plain_text",
    "read_json",
    "read_parameters",
    "replace",
    "segment",
    "set_parameters",
    "take_member",
    "texts",
    "value_at",
    "values_at",
    "wanted_paths",
    "with_highlights",
    "without_member",
]
