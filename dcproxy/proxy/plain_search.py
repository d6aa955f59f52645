"""A search for plain words on any backend, as the page and the terminal make it."""

from collections.abc import Mapping
from hashlib import blake2b
from time import perf_counter

import msgspec
from msgspec import Struct
from multidict import CIMultiDict

from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.search import Request, SearchRequest, Window
from dcproxy.proxy.drill_down import ranks_under, unknown_category
from dcproxy.proxy.engines import Preset, Profile
from dcproxy.proxy.hits import fields_with_text
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import Outcome, Refusal
from dcproxy.proxy.planning import checked, window_for
from dcproxy.proxy.results import readable, result_at
from dcproxy.proxy.state import Proxy
from dcproxy.proxy.windows import admitted, classify, read_window, send_on_behalf
from dcproxy.wire.markup import plain_text

_MAX_QUOTED = 300


class BackendRefusal(Refusal):
    """The backend turned the search down. Its status and its challenge, if any, go on to the caller."""

    def __init__(self, status: int, body: bytes, challenges: list[str]) -> None:
        super().__init__(
            status if 400 <= status < 500 else 502,
            "backend-error",
            f"the backend answered with status {status}",
        )
        self.quote = plain_text(body[: 10 * _MAX_QUOTED].decode(errors="replace"))[:_MAX_QUOTED]
        self.challenges = challenges


class Found(Struct):
    """The JSON of `GET /_dcproxy/search`."""

    query: str
    index: str
    preset: Preset | None
    hits: list[Hit]
    answer: msgspec.Raw
    timings: dict[str, float]
    cached: bool


class PlainSearch:
    """The backend is asked every time, so that it alone decides what this caller may see."""

    def __init__(
        self, proxy: Proxy, headers: CIMultiDict[str], parameters: Mapping[str, str], outcome: Outcome
    ) -> None:
        self._proxy = proxy
        self._headers = headers
        self._parameters = parameters
        self._outcome = outcome

    async def run(
        self, query: str, index: str, options: RequestOptions, preset: Preset | None = None
    ) -> Found:
        proxy, start = self._proxy, perf_counter()
        index = index or proxy.source.options.index
        request, search = await proxy.translate(self._read, query, index)
        profile = proxy.engines.profile(search.index)
        if profile.mode == "never":
            raise Refusal(403, "disabled", "classification is switched off for this index")
        with admitted(proxy):
            proxy.live.ask(query)
            hits = await self._hits(request, search, window_for(proxy, profile, options))
            answer = await self._answer(profile, preset, Search(query, hits), options.explain)
        if options.category:
            hits = _under(options.category, hits, answer)
        timings = {**self._outcome.timings, "total": perf_counter() - start}
        milliseconds: dict[str, float] = {
            stage: round(seconds * 1000, 1) for stage, seconds in timings.items()
        }
        return Found(query, index, preset, hits, msgspec.Raw(answer), milliseconds, self._outcome.cached)

    def _read(self, query: str, index: str) -> tuple[Request, SearchRequest]:
        source = self._proxy.source
        request = checked(source.with_credentials(source.plain_request(query, index), self._parameters))
        as_received = msgspec.structs.replace(request, headers=CIMultiDict(request.headers))
        self._headers.update(request.headers)
        return request, source.read(as_received)[0]

    async def _hits(self, request: Request, search: SearchRequest, window: Window) -> list[Hit]:
        proxy, start = self._proxy, perf_counter()
        result = await self._result(checked(await proxy.translate(search.window_request, window)))
        self._outcome.timings["window"] = perf_counter() - start
        found = await proxy.classifying.run(read_window, proxy, search, window, result)
        if found.lack_text:
            documents = await proxy.translate(search.documents, await self._result(request))
            message = "the hits have no text to classify; set search.fields. Fields with text: "
            raise Refusal(422, "no-text", message + (fields_with_text(documents) or "none"))
        return found.hits

    async def _result(self, request: Request) -> bytes:
        reply = await send_on_behalf(self._proxy, request, self._headers)
        reply.close()
        if reply.status >= 300:
            raise BackendRefusal(reply.status, reply.body, reply.headers.getall("WWW-Authenticate", []))
        return result_at(readable(reply, self._proxy.config.proxy.limits), request.place)

    async def _answer(self, profile: Profile, preset: Preset | None, search: Search, explain: bool) -> bytes:
        """Cached by the hits themselves, which this caller has just been shown to have."""
        proxy, outcome = self._proxy, self._outcome

        async def compute() -> bytes:
            outcome.cached = False
            return await classify(proxy, profile, preset, search, explain, outcome)

        outcome.cached = True
        content = msgspec.msgpack.encode((profile.fingerprint, preset, search, explain))
        return await proxy.caches.windows.fetch(blake2b(content).digest(), compute)


def _under(category: str, hits: list[Hit], answer: bytes) -> list[Hit]:
    if (ranks := ranks_under(category, answer)) is None:
        raise unknown_category(category)
    return [hits[rank] for rank in ranks]
