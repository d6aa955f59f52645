"""Takes the JSON of results out of the backend's replies, and puts it back."""

from aiohttp.hdrs import CONTENT_ENCODING, CONTENT_TYPE

from dcproxy.config.proxy import Limits
from dcproxy.contracts.search import Place, Skip
from dcproxy.proxy.http.backend import Reply
from dcproxy.proxy.http.bodies import compress, decompress, is_json
from dcproxy.proxy.http.buffers import Lease
from dcproxy.proxy.http.headers import ABOUT_THE_BYTES
from dcproxy.wire.splice import value_at

_USUAL_PACKING = 20
"""Search results seldom unpack to more than this many times their size."""


def check_label(reply: Reply) -> None:
    """Skip unless the status and the headers promise one whole result in JSON."""
    if reply.status != 200:
        raise Skip("backend-error" if reply.status >= 400 else "backend-status")
    if not is_json(reply.headers.get(CONTENT_TYPE, "")):
        raise Skip("format")


def readable(reply: Reply, limits: Limits, lease: Lease) -> bytes:
    """The JSON of a successful reply that has been filled."""
    check_label(reply)
    if reply.rest is not None:
        raise Skip("overloaded" if lease.refused else "too-large")
    body, encoding = reply.body, reply.headers.get(CONTENT_ENCODING, "")
    if encoding:
        body = unpacked(body, encoding, limits.response_bytes, lease)
    elif len(body) > limits.response_bytes:
        raise Skip("too-large")
    if not body[:64].lstrip().startswith(b"{"):  # Solr labels JSONP as JSON.
        raise Skip("format")
    return body


def unpacked(packed: bytes, encoding: str, limit: int, lease: Lease) -> bytes:
    """Room is taken before it is used: first for the usual size, and if that is too little, for the limit."""
    for room in (min(_USUAL_PACKING * len(packed), limit), limit):
        if not lease.take(room):
            raise Skip("overloaded")
        try:
            body = decompress(packed, encoding, room)
        except Skip as skip:
            lease.give_back(room)
            if skip.reason != "too-large":
                raise
        else:
            lease.give_back(room - len(body))
            return body
    raise Skip("too-large")


def unpacked_size(reply: Reply) -> int:
    """An estimate, if the body is compressed."""
    return len(reply.body) * (_USUAL_PACKING if CONTENT_ENCODING in reply.headers else 1)


def result_at(body: bytes, place: Place) -> bytes:
    result = value_at(body, place) if place else body
    if result is None:
        raise Skip("format")
    return result


def with_body(reply: Reply, body: bytes) -> Reply:
    """The reply with another body, compressed as the backend's was."""
    headers = reply.headers.copy()
    for name in ABOUT_THE_BYTES:
        headers.popall(name, None)
    return Reply(reply.status, reply.reason, headers, compress(body, headers.get(CONTENT_ENCODING, "")))
