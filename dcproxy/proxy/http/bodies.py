"""Opens the bodies of searches within their limits, and packs them again."""

import re
import sys
import zlib
from collections.abc import Callable, Mapping

import brotli
import numpy as np

from dcproxy.config.proxy import Limits
from dcproxy.contracts.search import Skip

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_SEQUENCE = re.compile(r"application/(?:json-seq|jsonl|x-ndjson|stream\+json)")
_STEP = np.zeros(256, np.int8)
_STEP[list(b"[{")], _STEP[list(b"]}")] = 1, -1


def _inflate(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = zlib.decompressobj(32 + zlib.MAX_WBITS)  # Either header: gzip's or zlib's.
    return stream.decompress(data, most), stream.eof and not stream.unused_data


def _unbrotli(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=most), stream.is_finished()


def _unzstd(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = zstd.ZstdDecompressor()
    return stream.decompress(data, most), stream.eof and not stream.unused_data


_DECODERS = {"gzip": _inflate, "deflate": _inflate, "br": _unbrotli, "zstd": _unzstd}
_ENCODERS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": lambda data: zlib.compress(data, 1, 16 + zlib.MAX_WBITS),
    "deflate": lambda data: zlib.compress(data, 1),
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": lambda data: zstd.compress(data, 1),
}


def decompress(data: bytes, encoding: str, limit: int) -> bytes:
    """The body under its Content-Encoding. Little more than `limit` bytes are ever unpacked."""
    whole = True
    if data and (encoding := encoding.lower()) not in ("", "identity"):
        try:
            data, whole = _DECODERS[encoding](data, limit + 1)
        except (KeyError, zlib.error, brotli.error, zstd.ZstdError):
            raise Skip("encoding") from None
    if len(data) > limit:
        raise Skip("too-large")
    if not whole:
        raise Skip("encoding")
    return data


def compress(data: bytes, encoding: str) -> bytes:
    encode = _ENCODERS.get(encoding.lower())
    return encode(data) if encode else data


def check_nesting(data: bytes, limit: int) -> None:
    """Refuse JSON that nests deeper than `limit`, without parsing it."""
    if data.count(b"{") + data.count(b"[") > limit:
        steps = _STEP[np.frombuffer(_STRING.sub(b"", data), np.uint8)]
        if steps.cumsum(dtype=np.int32).max(initial=0) > limit:
            raise Skip("too-deep")


def opened(body: object, headers: Mapping[str, str], limits: Limits) -> bytes:
    """A caller's JSON. Skip if it is past a limit, as a body that came as a stream is."""
    if not isinstance(body, bytes):
        raise Skip("too-large")
    if body:
        body = decompress(body, headers.get("Content-Encoding", ""), limits.request_bytes)
        check_nesting(body, limits.nesting)
    return body


def is_json(content_type: str) -> bool:
    """Solr labels JSON as text/plain. A sequence of JSON values is a stream, which is never held back."""
    label = content_type.lower()
    return ("json" in label or label.startswith("text/plain")) and not _SEQUENCE.match(label)
