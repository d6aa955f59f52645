"""Step 5: takes results out of the backend's replies, and puts them back with their answers."""

import msgspec

from dcproxy.config.proxy import Limits
from dcproxy.contracts.search import Place, SearchRequest, Skip
from dcproxy.errors import PluginError
from dcproxy.proxy.backend import Reply
from dcproxy.proxy.bodies import compress, decompress, is_json_object
from dcproxy.proxy.headers import ABOUT_THE_BYTES
from dcproxy.wire.splice import value_at

_check_json = msgspec.json.Decoder(msgspec.Raw).decode


def readable(reply: Reply, limits: Limits) -> bytes:
    """The JSON of a successful reply."""
    if reply.status != 200:
        raise Skip("backend-error" if reply.status >= 400 else "backend-status")
    if reply.rest is not None:
        raise Skip("too-large")
    body = decompress(reply.body, reply.headers.get("Content-Encoding", ""), limits.response_bytes)
    if not is_json_object(body, reply.headers.get("Content-Type", "")):
        raise Skip("format")
    return body


def result_at(body: bytes, place: Place) -> bytes:
    result = value_at(body, place) if place else body
    if result is None:
        raise Skip("format")
    return result


def with_answer(search: SearchRequest, result: bytes, answer: bytes) -> bytes:
    """The source's work, checked: a fault here would reach the caller in place of its hits."""
    added = search.add_answer(result, answer)
    try:
        if isinstance(added, bytes) and len(added) > len(result) and _check_json(added):
            return added
    except ValueError:
        pass
    raise PluginError("the search source must return the result's JSON with the answer added")


def with_body(reply: Reply, body: bytes) -> Reply:
    """The reply with another body, compressed as the backend's was."""
    headers = reply.headers.copy()
    for name in ABOUT_THE_BYTES:
        headers.popall(name, None)
    return Reply(reply.status, reply.reason, headers, compress(body, headers.get("Content-Encoding", "")))
