"""Edits JSON as bytes, so that all the rest stays as the backend wrote it. Bad JSON is a ValueError."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import msgspec
from msgspec import Raw

from dcproxy.contracts.search import Place
from dcproxy.wire.mending import mended

_members = msgspec.json.Decoder(dict[str, Raw]).decode
_object = msgspec.json.Decoder(dict[str, Any]).decode
_items = msgspec.json.Decoder(list[Raw]).decode
_BEFORE_MEMBER = re.compile(rb'\s*[{,]\s*"(?:[^"\\]|\\.)*"\s*:\s*')
_BEFORE_ITEM = re.compile(rb"\s*[\[,]\s*")


def value_at(data: bytes, place: Place) -> bytes | None:
    """The bytes of the value at `place`, or None if there is none."""
    span = _locate(data, place)
    return None if span is None else data[span]


def items(array: bytes) -> list[bytes]:
    """The bytes of each item of an array."""
    if not array.lstrip().startswith(b"["):
        raise ValueError("expected a JSON array")
    return [array[span] for _, span in _all_children(array)]


def members(data: bytes) -> dict[str, bytes]:
    """The bytes of each member of an object."""
    return {str(name): data[span] for name, span in _all_children(data)}


def pieces_of(data: bytes) -> tuple[list[bytes], list[tuple[int, dict[str, Any]]]]:
    """`data` in pieces, and each object in it with the number of its piece.

    `data` is an array of objects, one object, or one object to a line.
    """
    if data.lstrip().startswith(b"["):
        edges = [0, *(at for _, span in _all_children(data) for at in (span.start, span.stop)), len(data)]
        pieces = [data[start:stop] for start, stop in pairwise(edges)]
        return pieces, [(at, _object(pieces[at])) for at in range(1, len(pieces), 2)]
    try:
        return [data], [(0, _object(data))]
    except ValueError:
        pieces = data.splitlines(keepends=True)
        return pieces, [(at, _object(line)) for at, line in enumerate(pieces) if line.strip()]


def array_of(values: Iterable[bytes]) -> bytes:
    return b"[%b]" % b",".join(values)


def object_of(values: Mapping[str, bytes]) -> bytes:
    return b"{%b}" % b",".join(
        b"%b:%b" % (msgspec.json.encode(name), value) for name, value in values.items()
    )


def replace(data: bytes, place: Place, value: bytes) -> bytes:
    """`data` with `value` at `place`. It is unchanged if it has no such place."""
    return _edited(data, place, lambda _: value) if place else value


def add_member(data: bytes, name: str, value: bytes, place: Place = ()) -> bytes:
    """`data` with a last member added to the object at `place`."""
    if place:
        return replace(data, place, add_member(value_at(data, place) or b"", name, value))
    content = data.strip()
    if content[:1] != b"{" or content[-1:] != b"}":
        raise ValueError("expected a JSON object")
    before = data[: data.rindex(b"}")].rstrip()
    comma = b"" if before[-1:] == b"{" else b","
    return b"".join((before, comma, msgspec.json.encode(name), b":", value, data[len(before) :]))


def without_member(data: bytes, name: str, place: Place = ()) -> bytes:
    """`data` without a member of the object at `place`. It is unchanged if there is none."""
    return _edited(data, place, lambda inner: take_member(inner, name)[0])


def take_member(data: bytes, name: str) -> tuple[bytes, bytes | None]:
    """An object without one of its members, and that member's value if it has one."""
    start = data.rfind(msgspec.json.encode(name))
    if start < 0 and b"\\u" not in data:
        return data, None
    if start > 0 and (before := data[:start].rstrip()).endswith(b","):
        with suppress(ValueError):  # If it is the last member, the others need not be read.
            [value] = _members(b"{" + data[start:]).values()
            return before[:-1].rstrip() + data[len(data[: data.rindex(b"}")].rstrip()) :], bytes(value)
    end = data.find(b"{") + 1
    for position, (key, span) in enumerate(_all_children(data)):
        if key == name:
            rest = data[span.stop :]
            return data[:end] + (rest if position else rest.lstrip().removeprefix(b",")), data[span]
        end = span.stop
    return data, None


def _edited(data: bytes, place: Place, edit: Callable[[bytes], bytes]) -> bytes:
    span = _locate(data, place)
    return data if span is None else b"".join((data[: span.start], edit(data[span]), data[span.stop :]))


def _all_children(data: bytes) -> list[tuple[str | int, slice]]:
    try:
        return list(_children(data, slice(0, len(data))))
    except ValueError:
        return list(_children(mended(data), slice(0, len(data))))


def _locate(data: bytes, place: Place) -> slice | None:
    try:
        return _follow(data, place)
    except ValueError:
        return _follow(mended(data), place)


def _follow(data: bytes, place: Place) -> slice | None:
    span = slice(0, len(data))
    for step in place:
        found = next((inner for name, inner in _children(data, span) if name == step), None)
        if found is None:
            return None
        span = found
    return span


def _children(data: bytes, span: slice) -> Iterator[tuple[str | int, slice]]:
    """The key or position, and the span, of each value directly inside the one at `span`."""
    content = data[span]
    children: list[tuple[str | int, Raw]] = []
    opening = content.lstrip()[:1]
    if opening == b"{":
        children.extend(_members(content).items())
    elif opening == b"[":
        children.extend(enumerate(_items(content)))
    lead, end = _BEFORE_MEMBER if opening == b"{" else _BEFORE_ITEM, span.start
    for name, value in children:
        before = lead.match(data, end)
        if before is None or not data.startswith(memoryview(value), before.end()):
            raise ValueError("a JSON object repeats a key")
        end = before.end() + len(value)
        yield name, slice(before.end(), end)
