"""Reads JSON in which a stored document holds something that a strict parser refuses."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_STRING_OR_NUMBER = re.compile(
    rb'"(?:[^"\\]++|\\.)*+"?|-?Infinity|NaN|-?\d++(?:\.\d++)?(?:[eE][+-]?\d++)?', re.DOTALL
)
_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(?P<lone>\\ud[89a-f]..)|\\.", re.IGNORECASE)
_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)
_CONTROL_TO_SPACE = bytes.maketrans(bytes(range(32)), b" " * 32)


def mended(data: bytes) -> bytes:
    """`data` with stand-ins for lone surrogates, bytes that are not UTF-8, and numbers that no float holds.

    Each stand-in is as long as what it replaces, so a position in the one is valid in the other.
    """
    return _STRING_OR_NUMBER.sub(_mend, data.decode(errors="surrogateescape").encode(errors="replace"))


def read_json(data: bytes, kind: type[T]) -> T:
    """JSON as a value of that msgspec type. It is mended if it has to be."""
    decode = _decoder(kind).decode
    try:
        value: T = decode(data)
    except ValueError:
        value = decode(mended(data))
    return value


def _mend(match: re.Match[bytes]) -> bytes:
    token = match[0]
    if token.startswith(b'"'):
        token = token.translate(_CONTROL_TO_SPACE)
        return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape["lone"] else escape[0], token)
    return token if math.isfinite(float(token)) else b"0.".ljust(len(token), b"0")
