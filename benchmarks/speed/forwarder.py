"""`forwarder.py PORT UPSTREAM`: the least that forwards a request with aiohttp on uvloop."""

import asyncio
import sys

import aiohttp
import uvloop
from aiohttp import web
from yarl import URL


def crossing(headers):
    kept = headers.copy()
    for name in ("Host", "Connection", "Transfer-Encoding"):
        kept.popall(name, None)
    return kept


async def serve(port, upstream):
    session = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar(), auto_decompress=False)

    async def forward(request):
        url, headers = URL(upstream + request.raw_path, encoded=True), crossing(request.headers)
        body = await request.read() if request.body_exists else None
        async with session.request(request.method, url, headers=headers, data=body) as reply:
            return web.Response(status=reply.status, headers=crossing(reply.headers), body=await reply.read())

    app = web.Application()
    app.router.add_route("*", "/{tail:.*}", forward)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1]), sys.argv[2]))
