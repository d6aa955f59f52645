"""The page's routes. GET gives only static files. All else is a POST of JSON, which needs the token."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import resources
from typing import Annotated, Any, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Meta, Struct

from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.curate.actions import Action, Pin, Words
from dcproxy.curate.attention import Attention
from dcproxy.curate.describing import moves
from dcproxy.curate.desk import Desk
from dcproxy.curate.guard import guard
from dcproxy.curate.history import Done, Overtaken
from dcproxy.curate.retraining import Trainer
from dcproxy.curate.sample import TagsState
from dcproxy.curate.teaching import Teacher
from dcproxy.errors import DcproxyError, InputError
from dcproxy.proxy.page import add_files
from dcproxy.proxy.search.plain import Found

T = TypeVar("T")
Searcher = Callable[[str], Awaitable[Found]]

_SHARED_FILES = "page.css", "results.css", "elements.js", "dcproxy-tree.js", "icon.svg"
_MOST_BYTES = 16 << 20
_MOST_LISTED = 2000
_Typed = Annotated[str, Meta(max_length=1000)]


class _Asked(Struct):
    """What a view asks for. Each route reads the fields that concern it."""

    path: CategoryPath | None = ()
    text: _Typed = ""
    count: Annotated[int, Meta(ge=0, le=_MOST_LISTED)] = 20


class _Lesson(Struct):
    hits: Annotated[list[Hit], Meta(min_length=1, max_length=_MOST_LISTED)]
    target: CategoryPath = ()


class _Undo(Struct):
    step: str


def create_app(
    desk: Desk, trainer: Trainer, search: Searcher, tags: Callable[[], Awaitable[TagsState]], token: str
) -> web.Application:
    app = web.Application(middlewares=[guard(token)], client_max_size=_MOST_BYTES)
    add_files(app, (resources.files(__package__) / "page").iterdir(), "/")
    add_files(app, (resources.files("dcproxy.proxy.page") / name for name in _SHARED_FILES), "/")
    teacher, attention = Teacher(desk), Attention(desk)
    turn, training = asyncio.Lock(), asyncio.Lock()

    async def at_desk(work: Callable[..., T], *given: Any) -> T:
        """Calls run one at a time, in a thread, after the files are read again."""
        async with turn:
            await asyncio.to_thread(desk.refresh)
            return await asyncio.to_thread(work, *given)

    def overview(asked: _Asked) -> dict[str, Any]:
        return desk.overview(asked.path or ()) | trainer.state() | {"training": training.locked()}

    def preview(action: Action) -> dict[str, Any]:
        after = desk.outline_after(action)
        offered = attention.more_words(after, action.path) if isinstance(action, Words) else []
        return {"moves": moves(desk.outline.placed, after.placed), "words": offered}

    async def at_backend(request: Callable[[], Awaitable[T]]) -> T:
        """With today's model and edits, but without holding up the desk."""
        await at_desk(lambda: None)
        return await request()

    async def act(action: Action) -> Done:
        if isinstance(action, Pin) and not (await at_backend(tags)).takes_pins:
            raise InputError(
                "this index's tagged searches cannot show documents that are moved one by one; "
                "teach them instead, or give their topic words"
            )
        return await at_desk(desk.act, action)

    async def retrain(_: _Asked) -> Done:
        """The page stays in use while the model is fitted."""
        if training.locked():
            raise InputError("the model is being retrained already")
        async with training:
            await asyncio.to_thread(await at_desk(trainer.prepare))
            return await at_desk(trainer.finish)

    at_desk_routes: dict[str, tuple[Any, Callable[[Any], Any]]] = {
        "overview": (_Asked, overview),
        "attention": (_Asked, lambda _: attention.findings()),
        "documents": (_Asked, lambda asked: desk.documents(asked.path, asked.text, asked.count)),
        "words": (_Asked, lambda asked: desk.words(asked.path or ())),
        "topics": (_Asked, lambda asked: desk.outline.find(asked.text)),
        "edits": (_Asked, lambda asked: desk.edit_list(asked.text, asked.count)),
        "preview": (Action, preview),
        "undo": (_Undo, lambda given: desk.history.undo(given.step)),
        "question": (_Asked, lambda _: teacher.question()),
        "examples": (_Asked, lambda asked: teacher.examples(asked.text, asked.count)),
        "teach": (_Lesson, lambda given: teacher.teach(given.hits, given.target)),
        "skip": (_Lesson, lambda given: teacher.skip(given.hits[0])),
        "forget": (_Lesson, lambda given: teacher.forget(given.hits)),
    }
    for name, (shape, work) in at_desk_routes.items():
        app.router.add_post(f"/api/{name}", _handler(shape, partial(at_desk, work)))
    app.router.add_post("/api/act", _handler(Action, act))
    app.router.add_post(
        "/api/search", _handler(_Asked, lambda asked: at_backend(partial(search, asked.text)))
    )
    app.router.add_post("/api/retrain", _handler(_Asked, retrain))
    app.router.add_post("/api/tags", _handler(_Asked, lambda _: at_backend(tags)))
    return app


def _handler(shape: Any, call: Callable[[Any], Awaitable[Any]]) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        try:
            status, body = 200, await call(msgspec.json.decode(await request.read(), type=shape))
        except (DcproxyError, OSError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
            status, body = 409 if isinstance(error, Overtaken) else 400, {"error": str(error)}
        headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
        return web.Response(
            status=status, body=msgspec.json.encode(body), content_type="application/json", headers=headers
        )

    return handle
