"""Finds a hit's own category among its fields."""

from collections.abc import Mapping, Sequence
from html import unescape
from itertools import islice
from typing import Any

from msgspec import UNSET, UnsetType

from dcproxy.wire.fields import texts, values_at
from dcproxy.wire.markup import encodable

_MOST_VALUES = 32
_MOST_CHARACTERS = 1000


def carried_category(record: Mapping[str, Any], fields: Sequence[str]) -> tuple[str, ...] | UnsetType:
    """The texts in these fields. Shops often store a name as HTML, such as `Home &amp; Garden`."""
    found = (text for field in fields for _, text in texts(values_at(record, field)) if text.strip())
    return (
        tuple(encodable(unescape(text[:_MOST_CHARACTERS])) for text in islice(found, _MOST_VALUES)) or UNSET
    )
