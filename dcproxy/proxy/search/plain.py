"""A search for plain words on any backend, as the page and the terminal make it."""

from collections.abc import Mapping
from copy import copy
from hashlib import blake2b
from time import perf_counter

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from multidict import CIMultiDict

from dcproxy.contracts.answer import Hit, node_id
from dcproxy.contracts.search import Request
from dcproxy.proxy.engines import Preset
from dcproxy.proxy.http.backend import Message
from dcproxy.proxy.http.buffers import Lease
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import Outcome, Refusal
from dcproxy.proxy.search.classified import Hits, read_window, window_result, with_highlights
from dcproxy.proxy.search.exchange import Exchange, fetch_result
from dcproxy.proxy.search.plan import WindowPlan
from dcproxy.proxy.search.planning import by_window, checked, plan_of
from dcproxy.proxy.search.window import WindowTopics
from dcproxy.proxy.search.write import answer_json
from dcproxy.proxy.state import Proxy
from dcproxy.wire.hits import fields_with_text


class Found(Struct):
    """The JSON of `GET /_dcproxy/search`."""

    query: str
    index: str
    preset: Preset | None
    hits: list[Hit]
    answer: msgspec.Raw
    timings: dict[str, float]
    cached: bool
    topics: list[str] = []
    """The ids that the chosen topics have now, after any edits."""


async def plain_search(
    proxy: Proxy,
    query: str,
    index: str,
    headers: CIMultiDict[str],
    parameters: Mapping[str, str],
    options: RequestOptions,
    outcome: Outcome,
    preset: Preset | None = None,
    waits: bool = False,
) -> Found:
    """The window is fetched every time, so that the backend alone decides what this caller may see.

    `waits`: as long as the backend takes, rather than until the window's deadline.
    """
    start, index = perf_counter(), index or proxy.source.options.index

    def read() -> tuple[Request, WindowPlan]:
        """What a client would send, and its plan. `headers` gain the request's own."""
        source, fields = copy(proxy.source), proxy.engines.profile(index).window.fields
        source.options = source.options.model_copy(update={"fields": fields})  # Those of the index's route.
        request = checked(source.with_credentials(source.plain_request(query, index), parameters))
        headers.update(request.headers)
        plan = plan_of(proxy, source.read(replace(request, headers=headers))[0], headers, options)
        if plan.profile.mode == "never":
            raise Refusal(403, "disabled", "classification is switched off for this index")
        # The chosen hits are picked from the window here, so no drill-down is planned.
        plan = replace(plan, query=query, filters=False)
        return request, replace(by_window(proxy, plan, headers, options), refined=None)

    request, plan = await proxy.translate(read)
    proxy.queue.check(plan.search.index, proxy.threads_for(plan.window.size))
    proxy.live.ask(query)
    with Lease(proxy.buffers) as lease:
        exchange = Exchange(proxy, Message("GET", request.path, "", headers), options, outcome, lease)
        exchange.waits = waits
        try:
            plan, result, window = await _window(exchange, plan, request)
            hits, profile = window.hits, plan.profile
            if preset:
                profile = await proxy.classifying.run(proxy.engines.for_preset, profile, preset)
            # The hits themselves are the key, so that the answer always fits the hits shown beside it.
            shown = profile.fingerprint, profile.window.size, plan.caller, query, hits, window.total
            key = blake2b(msgspec.msgpack.encode((*shown, options.explain))).digest()
            source = WindowTopics(exchange, [replace(plan, key=key, profile=profile, covered=True)])
            [part] = source.parts
            part.result = result
            await source.topics(part)
            if options.category:
                await source.choose([part])
                await source.settle(part)
                hits = [hits[rank] for rank in source.chosen_ranks(part)]
        finally:
            exchange.end_tasks()
    topics = [node_id(path) if (path := source.named[each]) else each for each in options.topics]
    answer, timings = answer_json(exchange, part), {**outcome.timings, "total": perf_counter() - start}
    milliseconds = {str(stage): round(seconds * 1000, 1) for stage, seconds in timings.items()}
    return Found(query, index, preset, hits, msgspec.Raw(answer), milliseconds, outcome.cached, topics)


async def _window(exchange: Exchange, plan: WindowPlan, plain: Request) -> tuple[WindowPlan, bytes, Hits]:
    """The plan that found text, its result, and the hits in that."""
    proxy = exchange.proxy

    async def fetched(plan: WindowPlan) -> tuple[WindowPlan, bytes, Hits]:
        result = await window_result(exchange, plan, plan.request, exchange.lease)
        return plan, result, await proxy.threads_for(plan.window.size).run(read_window, proxy, plan, result)

    found = await fetched(plan)
    if found[2].lack_text and (fuller := await proxy.translate(with_highlights, exchange, plan)):
        found = await fetched(fuller)
    if found[2].lack_text:
        _, whole = await fetch_result(proxy, plain, exchange.message.headers, exchange.lease)
        fields = fields_with_text(await proxy.translate(plan.search.documents, whole)) or "none"
        message = f"the hits have no text to classify; set search.fields. Fields with text: {fields}"
        raise Refusal(422, "no-text", message)
    return found
