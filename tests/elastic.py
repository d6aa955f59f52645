"""Model-written documents about "jaguar", and a stand-in for Elasticsearch that serves them."""

import json

from aiohttp import web

from tests.directories import CARS, CATS, CONSOLES, LISTINGS

_TOPICS = [listing for listing in LISTINGS if listing.path in (CATS, CARS, CONSOLES)]
DOCUMENTS = [
    {
        "id": str(number),
        "title": f"Jaguar: {listing.title}",
        "body": f"{listing.description} {'More. ' * (number % 7)}Café {number}",
        "url": f"https://example.org/{number}",
        "kind": listing.path[0],
        "family": f"family-{number // 2}",
        "rank": (number * 37) % 135,
        "big": 2**63 - 1 - number,
    }
    for number, listing in enumerate(_TOPICS * 15)
]
JAGUAR = {"query": {"match": {"title": "jaguar"}}}


def result(size=10, start=0, documents=DOCUMENTS):
    hits = [{"_index": "docs", "_id": each["id"], "_source": each} for each in documents[start:][:size]]
    return {"took": 1, "timed_out": False, "hits": {"total": {"value": len(documents)}, "hits": hits}}


def is_window(seen):
    return "filter_path=timed_out" in seen.target


async def serve_documents(request, seen):
    """Pages through DOCUMENTS, whatever the query."""
    try:
        body = dict(json.loads(seen.body))
    except (ValueError, TypeError):
        body = {}
    return web.json_response(result(body.get("size", 10), body.get("from", 0)))


def answer_of(response):
    aggregations = response["aggregations"]
    return (aggregations.get("dcproxy") or aggregations["filter#dcproxy"])["meta"]
