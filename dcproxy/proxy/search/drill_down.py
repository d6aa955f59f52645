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
    proxy, headers, lease = exchange.proxy, exchange.message.headers, exchange.lease
    attempt = 0
    while True:
        attempt += 1
        try:
            request = checked(await proxy.translate(search.drill_down_request, chosen))
            reply, whole = await fetch_result(
                proxy, request, headers, lease, "drill-down", search.has_effects
            )
            result = await proxy.translate(search.drill_down_result, whole, chosen, size=len(whole))
            return reply, await proxy.translate(accepted, search, result, size=len(whole))
        except (BackendRefusal, Skip) as fault:
            is_busy = fault.reason == "backend-busy" if isinstance(fault, Skip) else fault.status != 400
            may_retry = attempt < _MOST_ATTEMPTS and not (search.has_effects or is_busy)
            if not (may_retry and (other := await proxy.translate(search.next_attempt, chosen))):
                raise
            search = other
