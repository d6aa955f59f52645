"""Places the hits of the caller's page that lie outside the window, as under another sort."""

from hashlib import blake2b

import msgspec
from msgspec import Struct

from dcproxy.contracts.answer import Answer, Hit
from dcproxy.proxy.http.buffers import Lease
from dcproxy.proxy.search.classified import documents_of, window_result
from dcproxy.proxy.search.exchange import Exchange, Part
from dcproxy.proxy.search.plan import WindowPlan
from dcproxy.proxy.search.planning import checked
from dcproxy.proxy.search.regroup import Regrouping
from dcproxy.proxy.search.write import encode_answer
from dcproxy.wire.hits import read_hits


class _Placed(Struct, gc=False):
    id: str


class _Ids(Struct):
    hits: list[_Placed]


_decode_ids = msgspec.json.Decoder(_Ids).decode


def leaves_window(plan: WindowPlan) -> bool:
    """Whether the caller's page may have hits that the window lacks."""
    search = plan.search
    return search.has_window and search.wants_hits and (plan.differs or search.page_end > plan.window.size)


async def place_page(exchange: Exchange, part: Part[WindowPlan]) -> None:
    """Add those hits to the answer's `hits`. The tree does not count them."""
    proxy, plan = exchange.proxy, part.plan
    if not (hits := await proxy.translate(_outside, exchange, part, size=len(part.result))):
        return
    encoded, threads = part.encoded or encode_answer(proxy, part.answer), proxy.threads_for(len(hits))

    def extended(hits: list[Hit]) -> bytes:
        regrouping = Regrouping(plan.profile.engine, plan.query, plan.explain)
        return encode_answer(proxy, regrouping.with_page(msgspec.json.decode(encoded, type=Answer), hits))

    async def compute() -> bytes:
        exchange.outcome.cached = False
        with proxy.queue.place(plan.search.index, threads):
            has_text = any(hit.title or hit.snippet for hit in hits)
            return await threads.run(extended, hits if has_text else await _with_text(exchange, plan, hits))

    key = plan.key and blake2b(msgspec.msgpack.encode((plan.key, encoded, hits))).digest()
    part.encoded, part.decoded = await exchange.in_time(proxy.caches.windows.fetch(key, compute)), None


def _outside(exchange: Exchange, part: Part[WindowPlan]) -> list[Hit]:
    limits, plan = exchange.proxy.config.proxy.limits, part.plan
    placed = {hit.id for hit in (part.decoded or _decode_ids(part.encoded)).hits}
    documents = [
        each
        for each in documents_of(plan.search, part.result)[0][: limits.window]
        if each.id is not None and each.id not in placed and each.key not in placed
    ]
    return read_hits(documents, plan.window.fields, limits.hit_characters)


async def _with_text(exchange: Exchange, plan: WindowPlan, hits: list[Hit]) -> list[Hit]:
    """Text for hits that came without any, from a second window in the caller's own order."""
    proxy, wanted = exchange.proxy, {hit.id for hit in hits}
    if not plan.differs:
        return []
    request = checked(await proxy.translate(plan.search.window_request, plan.window.as_asked()))
    with Lease(proxy.buffers) as lease:
        result = await window_result(exchange, plan, request, lease)
        found, _ = await proxy.translate(documents_of, plan.search, result, size=len(result))
    documents = [each for each in found if each.id in wanted]
    return read_hits(documents, plan.window.fields, proxy.config.proxy.limits.hit_characters)
