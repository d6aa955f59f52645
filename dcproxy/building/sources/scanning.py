"""Lets a directory source read an index with a tag writer, which knows how to page through it."""

from collections.abc import Generator
from contextlib import closing
from typing import Any
from urllib.parse import unquote

from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.contracts.tags import STAMP_PREFIX, Scan, Target
from dcproxy.wire.connection import Connection

_UNUSED_FIELD = "dcproxy_unused"


def scan_index(
    kind: str, connection: Connection, query: str, size: int
) -> Generator[dict[str, Any], None, None]:
    """The documents that match `query`, from the tag writer called `kind`. Nothing is written."""
    target = Target(unquote(connection.index), _UNUSED_FIELD, [], {}, 0)
    writer = Registry().tag_writers.create(Choice(name=kind), connection, target)
    with closing(writer.read(Scan(size, STAMP_PREFIX, recheck=True, query=query))) as batches:
        for batch in batches:
            yield from (dict(document.values) for document in batch.documents)
