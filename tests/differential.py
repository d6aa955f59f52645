"""Sends one request directly and through the proxy, and allows no difference but the proxy's own."""

import json
import re

from tests.proxies import send

_OWN_HEADERS = {"x-dcproxy-status", "server-timing"}
_OF_THE_MOMENT = {"date", "connection", "keep-alive", "transfer-encoding", "content-length"}


def without_members(content, *names):
    """`content` without the members of these names, which the proxy added last. Other bytes stay."""
    text = content.decode()
    for name in names:
        while (start := text.find(lead := f',"{name}":')) >= 0:
            text = text[:start] + text[json.JSONDecoder().raw_decode(text, start + len(lead))[1] :]
    return text.encode()


def compare(url, proxy, *request, volatile=rb"(?!)", volatile_headers=(), strip=None):
    """The proxy's response to `request`, which is what `send` takes after its URL.

    `volatile` matches the bytes that change by themselves, such as timings. `strip` removes the answer
    from a classified body; by default it is the member `dcproxy`.
    """
    direct, proxied = send(url, *request), proxy.send(*request)
    content = proxied.content
    if proxied.state == "classified":
        content = strip(content) if strip else without_members(content, "dcproxy")
        assert content != proxied.content, f"no answer in the response to {request}"
    assert proxied.status == direct.status, request
    assert _headers(proxied, volatile_headers) == _headers(direct, volatile_headers), request
    assert re.sub(volatile, b"", content) == re.sub(volatile, b"", direct.content), request
    return proxied


def _headers(response, volatile):
    ignored = _OWN_HEADERS | _OF_THE_MOMENT | {name.lower() for name in volatile}
    headers = [
        (name.lower(), value) for name, value in response.headers.items() if name.lower() not in ignored
    ]
    varying = [part for name, value in headers if name == "vary" for part in value.split(", ")]
    kept = [("vary", part) for part in varying if not part.startswith("X-Dcproxy-")]
    return sorted([header for header in headers if header[0] != "vary"] + kept)
