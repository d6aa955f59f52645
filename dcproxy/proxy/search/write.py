"""The step `write`: adds each search's answer and menu to its result."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from dcproxy.classify.translating import translate
from dcproxy.contracts.answer import Answer
from dcproxy.contracts.search import Place, SearchRequest
from dcproxy.errors import PluginError
from dcproxy.proxy.http.backend import Reply
from dcproxy.proxy.http.results import result_at, with_body
from dcproxy.proxy.search.exchange import Exchange, Part
from dcproxy.proxy.search.menu import facet_levels
from dcproxy.proxy.state import Proxy
from dcproxy.wire.mending import read_json
from dcproxy.wire.splice import add_member, replace

_ANSWER_START = 16
_NO_ANSWER = b'{"model":"","window":0,"tree":[],"other":{"count":0,"hits":[]},"hits":[]}'


def write(exchange: Exchange, reply: Reply, body: bytes, parts: Sequence[Part[Any]]) -> Reply:
    """`body` is the reply's JSON. A search whose answer cannot be added keeps its result without one."""
    results: dict[Place, bytes] = {}
    answered: dict[Place, Part[Any]] = {}
    for part in parts:
        search = part.plan.search
        results[search.place] = part.result
        if part.failed:
            continue
        try:
            if (menu := exchange.menus.get(search.place)) and not menu.asked.wants_hits:
                accepted(search, part.result)
            else:
                results[search.place] = with_answer(search, part.result, answer_json(exchange, part))
            answered[search.place] = part
        except Exception as error:
            exchange.outcome.blame(error)
    if exchange.menus:
        _add_menus(exchange, body, results, answered)
    if answered:
        exchange.outcome.succeed()
    edited = body
    for place, result in results.items():
        edited = replace(edited, place, result) if result else edited
    return reply if edited == body else with_body(reply, edited)


def answer_json(exchange: Exchange, part: Part[Any]) -> bytes:
    """The labels are in the language of `dc.language`, where the model has them."""
    model, language = part.plan.profile.engine.model, exchange.options.language
    if language and model.translations.rows(language):
        return encode_answer(exchange.proxy, translate(part.answer, model, language))
    return part.encoded or encode_answer(exchange.proxy, part.answer)


def encode_answer(proxy: Proxy, answer: Answer) -> bytes:
    encoded = msgspec.json.encode(answer)
    if proxy.config.proxy.facets:
        return add_member(encoded, "facets", msgspec.json.encode(facet_levels(answer.tree)))
    return encoded


def accepted(search: SearchRequest, result: bytes) -> bytes:
    """The result, or Skip unless it shows that the backend accepted the search."""
    with_answer(search, result, _NO_ANSWER)
    return result


def with_answer(search: SearchRequest, result: bytes, answer: bytes) -> bytes:
    """The source's work, checked: a fault here would reach the caller in place of its hits."""
    added = search.add_answer(result, answer)
    with suppress(ValueError):
        is_longer = isinstance(added, bytes) and len(added) > len(result)
        if is_longer and read_json(_abridged(added, answer), msgspec.Raw):
            return added
    raise PluginError("the search source must return the result's JSON with the answer added")


def _abridged(added: bytes, answer: bytes) -> bytes:
    """Replace our answer with a placeholder, so that only the plugin's JSON is validated.

    The placeholder has quotes, so it is valid only where the answer is.
    """
    start = added.find(answer[:_ANSWER_START])
    if start < 0 or not added.startswith(answer, start):
        return added
    return b'%b{"":0}%b' % (added[:start], added[start + len(answer) :])


def _add_menus(
    exchange: Exchange, body: bytes, results: dict[Place, bytes], answered: dict[Place, Part[Any]]
) -> None:
    """A search without an answer gets an empty menu."""
    source = exchange.gateway.menu_source
    assert source
    for place, menu in exchange.menus.items():
        part = answered.get(place)
        counts, total = menu.counts(part.answer if part else None)
        result = results.get(place) or result_at(body, place)
        results[place] = source.add_menu(result, counts, total)
