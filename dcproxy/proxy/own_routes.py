"""The routes under /_dcproxy/. openapi.json describes them."""

import re
from collections.abc import Awaitable, Callable, Iterable
from importlib import metadata, resources
from time import perf_counter
from typing import Any, cast, get_args

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from multidict import CIMultiDict

from dcproxy.classify.spreading import spread_ranks
from dcproxy.classify.translating import translate
from dcproxy.contracts.answer import Answer
from dcproxy.contracts.search import Skip
from dcproxy.errors import InputError
from dcproxy.proxy.engines import Preset
from dcproxy.proxy.forwarding import CALLER_GONE
from dcproxy.proxy.http.bodies import opened
from dcproxy.proxy.http.headers import forwarded
from dcproxy.proxy.http.relay import receive
from dcproxy.proxy.options import (
    NAMES,
    RequestOptions,
    check_options,
    take_from_headers,
    take_from_parameters,
)
from dcproxy.proxy.outcome import STATUS_HEADER, BackendRefusal, Outcome, Refusal
from dcproxy.proxy.refusals import refusal_for
from dcproxy.proxy.search.plain import plain_search
from dcproxy.proxy.search.planning import MAX_QUERY_CHARACTERS
from dcproxy.proxy.search.write import encode_answer
from dcproxy.proxy.state import PROXY, Proxy
from dcproxy.wire.searches import read_search

PREFIX = "/_dcproxy"
_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def add_own_routes(app: web.Application) -> None:
    app.router.add_get(f"{PREFIX}/health", _health)
    app.router.add_get(f"{PREFIX}/ready", _ready)
    app.router.add_get(f"{PREFIX}/about", _about)
    app.router.add_get(f"{PREFIX}/openapi.json", _openapi)
    app.router.add_get(f"{PREFIX}/search", _observed(_search))
    app.router.add_post(f"{PREFIX}/classify", _observed(_classify))


def json_response(value: Any, status: int = 200, headers: Iterable[tuple[str, str]] = ()) -> web.Response:
    body, headers = msgspec.json.encode(value), [*_PRIVATE.items(), *headers]
    return web.Response(
        status=status, body=body, content_type="application/json", headers=CIMultiDict(headers)
    )


async def answer_while_starting(request: web.Request) -> web.Response:
    """What stands in for the routes above until the model is open."""
    if request.path == f"{PREFIX}/health":
        return json_response({"status": "ok"})
    if request.path == f"{PREFIX}/ready":
        return json_response({"status": "starting", "model": ""}, 503)
    return json_response({"error": "the proxy is starting; try again shortly"}, 503, [("Retry-After", "2")])


async def _health(request: web.Request) -> web.Response:
    return (
        json_response({"status": "ok"})
        if request.app[PROXY].healthy()
        else json_response({"status": "frozen"}, 503)
    )


async def _ready(request: web.Request) -> web.Response:
    """The backend plays no part: all instances share it, so its outage must not take them all away."""
    proxy = request.app[PROXY]
    state = {"status": "ready" if proxy.ready else "draining", "model": proxy.engines.default.model.hash}
    return json_response(state, 200 if proxy.ready else 503)


async def _about(request: web.Request) -> web.Response:
    proxy = request.app[PROXY]
    index = request.query.get("index") or proxy.source.options.index
    engine = proxy.engines.profile(index).engine
    manifest = engine.model.manifest
    credits = dict.fromkeys([*manifest.attribution, *proxy.live.attribution])
    about = {
        "version": metadata.version("dcproxy"),
        "search": proxy.source.name,
        "index": index,
        "model": engine.model.hash,
        "categories": manifest.categories,
        "attribution": [{"text": credit.text, "url": credit.url} for credit in credits],
        "examples": list(proxy.examples),
        "presets": get_args(Preset),
        "preset": engine.method.preset,
    }
    return json_response(about)


async def _openapi(_: web.Request) -> web.Response:
    return json_response(msgspec.Raw(resources.files("dcproxy.proxy").joinpath("openapi.json").read_bytes()))


async def refuse_unknown(request: web.Request) -> web.Response:
    routes = [route for route in request.app.router.routes() if route.get_info().get("path") == request.path]
    if allowed := ", ".join(route.method for route in routes if route.method != "*"):
        return json_response({"error": f"this route takes {allowed}"}, 405, [("Allow", allowed)])
    return json_response({"error": f"no such route; see {PREFIX}/openapi.json"}, 404)


def _observed(handle: Callable[[Proxy, web.Request, Outcome], Awaitable[Any]]) -> Handler:
    async def handler(request: web.Request) -> web.Response:
        proxy, start = request.app[PROXY], perf_counter()
        outcome = Outcome("own", request.method, request.path, CALLER_GONE)
        try:
            try:
                response = json_response(await handle(proxy, request, outcome))
                outcome.succeed()
            except Exception as error:
                response = _refuse(error, refusal_for(error, proxy.config.proxy.limits, outcome))
            outcome.http_status, outcome.timings["total"] = response.status, perf_counter() - start
            response.headers.update({STATUS_HEADER: outcome.status, "Server-Timing": outcome.server_timing})
            return response
        finally:
            proxy.report(outcome)

    return handler


def _refuse(error: Exception, refusal: Refusal) -> web.Response:
    if not isinstance(error, BackendRefusal):
        return json_response({"error": str(refusal)}, refusal.status)
    challenges = [("WWW-Authenticate", each) for each in error.headers.getall("WWW-Authenticate", ())]
    return json_response({"error": f"{refusal}: {error.quote}"}, refusal.status, challenges)


def backends_headers(request: web.Request) -> CIMultiDict[str]:
    """The caller's headers, for asking the backend on its behalf."""
    config = request.app[PROXY].config
    headers = forwarded(request, config.upstream.preserve_host)
    take_from_headers(headers, {})
    headers["Accept"] = "application/json"
    if headers.get("Origin") in config.proxy.cors_origins:
        del headers["Origin"]  # A backend with a list of its own would refuse an origin that is not on it.
    return headers


def _options(request: web.Request) -> RequestOptions:
    """Here the options need no `dc.` before them."""
    given = {name: request.query[name] for name in NAMES if name in request.query}
    take_from_headers(request.headers.copy(), given)
    take_from_parameters(request.rel_url.raw_query_string, given)
    return check_options(given)


def _preset(request: web.Request) -> Preset | None:
    preset = request.query.get("preset") or None
    if preset not in (None, *get_args(Preset)):
        raise InputError(f"preset must be one of {', '.join(get_args(Preset))}")
    return cast(Preset | None, preset)


def _spread(request: web.Request) -> int | None:
    if (given := request.query.get("spread", "").strip()) and not re.fullmatch("[1-9][0-9]{0,8}", given):
        raise InputError("spread must be a whole number above 0")
    return int(given) if given else None


async def _search(proxy: Proxy, request: web.Request, outcome: Outcome) -> Any:
    query = request.query.get("q", "").strip()
    if not 0 < len(query) <= MAX_QUERY_CHARACTERS:
        raise InputError(f"give the words to search for as q, in at most {MAX_QUERY_CHARACTERS} characters")
    outcome.query = query
    headers = backends_headers(request)
    index, options = request.query.get("index", ""), _options(request)
    count, preset = _spread(request), _preset(request)
    found = await plain_search(proxy, query, index, headers, request.query, options, outcome, preset)
    if count:
        answer = msgspec.json.decode(found.answer, type=Answer)
        found.hits = [found.hits[rank] for rank in spread_ranks(found.hits, answer, count)]
    return found


async def _classify(proxy: Proxy, request: web.Request, outcome: Outcome) -> Any:
    limits, options, preset = proxy.config.proxy.limits, _options(request), _preset(request)
    body = await receive(request, limits.request_bytes, proxy.config.listen.silence_seconds)
    body = opened(body, request.headers, limits).removeprefix(b"\xef\xbb\xbf")
    profile = proxy.engines.profile(request.query.get("index") or proxy.source.options.index)
    try:
        search = read_search(msgspec.json.decode(body), profile.window.fields.category)
    except ValueError as error:
        raise InputError(f"the body must be one search in JSON: {error}") from None
    if len(search.hits) > limits.window:
        raise Skip("window-too-large")
    outcome.query = search.query
    threads = proxy.threads_for(len(search.hits))
    with proxy.queue.place("", threads):
        live = await proxy.live.listings(search.query) if search.candidates is None else []
        start = perf_counter()
        if preset:
            profile = await proxy.classifying.run(proxy.engines.for_preset, profile, preset)
        answer = await threads.run(profile.engine.classify, search, options.explain, live)
    outcome.timings["classify"] = perf_counter() - start
    outcome.classified.append((profile.engine, answer))
    return msgspec.Raw(encode_answer(proxy, translate(answer, profile.engine.model, options.language)))
