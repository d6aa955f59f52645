"""Asks a server of unknown kind about itself, for `dcproxy init`."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from dcproxy.contracts.search import Request, Response
from dcproxy.wire.fields import values_at

Fetch = Callable[[Request], Awaitable[Response]]


async def probe(fetch: Fetch, target: str, path: str = "") -> list[Any]:
    """The values at a dotted path in the JSON that a GET gives. None at all if it gives anything else."""
    location, _, query = target.partition("?")
    response = await fetch(Request("GET", location, query))
    try:
        return values_at(msgspec.json.decode(response.body), path) if response.status == 200 else []
    except ValueError:
        return []
