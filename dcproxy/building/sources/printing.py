"""Writes records out again as plain lines or as listings, to edit them or to see how they were read."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Listing, Record

SPECIAL = re.compile(r"[\\>|›»→]|^[-#*•]")


def as_lines(records: Iterable[Record]) -> Iterator[str]:
    """Each category as `A > B | typical words`. Listings give only their category."""
    seen: set[CategoryPath] = set()
    for record in records:
        if isinstance(record, Listing | Category):
            words = " ".join(record.words.split()) if isinstance(record, Category) else ""
            if words or record.path not in seen:
                seen.add(record.path)
                path = " > ".join(SPECIAL.sub(r"\\\g<0>", name) for name in record.path)
                yield f"{path} | {words}" if words else path


def as_listings(records: Iterable[Record]) -> Iterator[str]:
    """Each listing and category as a line of JSON."""
    for record in records:
        if isinstance(record, Listing | Category):
            yield msgspec.json.encode(record).decode()
