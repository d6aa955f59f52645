"""Asks the backend for just the hits under some topics of the window."""

from dcproxy.contracts.search import DrillDown, SearchRequest, Skip
from dcproxy.proxy.http.backend import Reply
from dcproxy.proxy.outcome import BackendRefusal
from dcproxy.proxy.search.exchange import Exchange, fetch_result
from dcproxy.proxy.search.planning import checked
from dcproxy.proxy.search.write import accepted

_MOST_ATTEMPTS = 3


async def drill_down(exchange: Exchange, search: SearchRequest, chosen: DrillDown) -> tuple[Reply, bytes]:
    """The backend's reply and the caller's result, by the first of the source's ways that works."""
    for _ in range(_MOST_ATTEMPTS - 1):
        try:
            return await _attempt(exchange, search, chosen)
        except (BackendRefusal, Skip) as fault:
            is_busy = fault.reason == "backend-busy" if isinstance(fault, Skip) else fault.status != 400
            if search.has_effects or is_busy:
                raise
            if (other := await exchange.proxy.translate(search.next_attempt, chosen)) is None:
                raise
            search = other
    return await _attempt(exchange, search, chosen)


async def _attempt(exchange: Exchange, search: SearchRequest, chosen: DrillDown) -> tuple[Reply, bytes]:
    proxy, headers = exchange.proxy, exchange.message.headers
    request = checked(await proxy.translate(search.drill_down_request, chosen))
    reply, whole = await fetch_result(
        proxy, request, headers, exchange.lease, "drill-down", search.has_effects
    )
    return reply, await proxy.translate(
        lambda: accepted(search, search.drill_down_result(whole, chosen)), size=len(whole)
    )
