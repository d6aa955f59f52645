"""A model-written live directory, and hits that only it can place."""

from aiohttp import web

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Listing
from tests.directories import CATS

GUITARS = ("Music", "Instruments", "Electric guitars")
RACING = ("Vehicles", "Cars", "Formula One")
LIVE = [
    Listing(GUITARS, "Fender Jaguar", "An electric guitar with two pickups and a tremolo."),
    Listing(GUITARS, "Jaguar guitar tone", "Strings, pickups and amplifiers for surf music."),
    Listing(RACING, "Jaguar Racing", "The grand prix team, its drivers and their podiums."),
    Listing(CATS, "Jaguar in the wild", "The big cat hunts its prey in the rainforest."),
]
HITS = [
    Hit("guitar", "Vintage Fender Jaguar", "Electric guitar with original pickups"),
    Hit("racing", "Jaguar at the grand prix", "Both drivers of the racing team finished"),
    Hit("cat", "Jaguar cubs", "The spotted big cat hunts prey in the rainforest"),
    Hit("car", "Jaguar dealer", "Used luxury cars, sedan and coupe"),
]


def answering(listings=LIVE):
    async def handle(request, seen):
        found = [
            {"path": each.path, "title": each.title, "description": each.description} for each in listings
        ]
        return web.json_response(found, headers={"Set-Cookie": "visitor=1"})

    return handle


def settings(server, **options):
    """The `live` section. It waits long, so that a busy machine fails nothing."""
    return {"name": "json-search", "search_url": f"{server.url}/?q={{query}}", "wait_ms": 15_000, **options}
