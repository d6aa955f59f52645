"""The form of commands, keys and values in Redis."""

import struct
import zlib
from collections.abc import Callable
from hashlib import blake2b
from importlib.metadata import version
from typing import NamedTuple

import msgspec
import numpy as np

from dcproxy.config.redis import RedisSettings
from dcproxy.contracts.store import Arrays

FORMAT = "v4"

_CHECKSUM = struct.Struct("<I")
_EXPIRY = struct.Struct("<d")
_Packed = dict[str, tuple[str, tuple[int, ...], bool, bytes]]
"""For each array: its type, its shape, whether it lies column by column, and its bytes."""

Command = tuple[str | bytes | int, ...]
Values = list[bytes | None]


class Write(NamedTuple):
    """A command, made only when its turn comes. `declined` is called if Redis replies with nil."""

    command: Callable[[], Command]
    size: int = 0
    declined: Callable[[], None] | None = None


class KeyNames:
    """`PREFIX:FORMAT:TIER:DIGEST`. The digest covers dcproxy's version, so releases never mix values."""

    def __init__(self, settings: RedisSettings, tier: str) -> None:
        secret = settings.key_secret.get_secret_value() if settings.key_secret else ""
        self._start = f"{settings.prefix}:{FORMAT}:{tier}:"
        self._hash = blake2b(digest_size=20, key=blake2b(f"{version('dcproxy')} {secret}".encode()).digest())

    def __call__(self, key: bytes) -> bytes:
        digest = self._hash.copy()
        digest.update(key)
        return (self._start + digest.hexdigest()).encode()


def seal(name: bytes, payload: bytes, expiry: float) -> bytes:
    """A checksum, the expiry in Unix time, and the payload. The checksum ties the value to its name."""
    body = _EXPIRY.pack(expiry) + payload
    return _CHECKSUM.pack(zlib.crc32(body, zlib.crc32(name))) + body


def unseal(name: bytes, sealed: bytes) -> tuple[bytes, float]:
    """The payload and the expiry. Raises ValueError for a value that `seal` did not make for this name."""
    checksum, body = sealed[: _CHECKSUM.size], memoryview(sealed)[_CHECKSUM.size :]
    if len(body) < _EXPIRY.size or checksum != _CHECKSUM.pack(zlib.crc32(body, zlib.crc32(name))):
        raise ValueError("wrong checksum")
    return bytes(body[_EXPIRY.size :]), _EXPIRY.unpack_from(body)[0]


def pack_arrays(arrays: Arrays) -> bytes:
    """MessagePack. The order in memory is kept, because it decides how sums are rounded."""
    return msgspec.msgpack.encode(
        {name: (a.dtype.str, a.shape, bool(np.isfortran(a)), a.tobytes("A")) for name, a in arrays.items()}
    )


def unpack_arrays(payload: bytes) -> Arrays:
    """Read-only arrays. Raises ValueError for anything but arrays of plain values."""
    try:
        packed = msgspec.msgpack.decode(payload, type=_Packed)
        return {
            name: np.frombuffer(data, dtype).reshape(shape, order="F" if by_column else "C")
            for name, (dtype, shape, by_column, data) in packed.items()
        }
    except (msgspec.DecodeError, TypeError, SyntaxError) as error:
        raise ValueError(str(error)) from error
