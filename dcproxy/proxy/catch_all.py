"""The route of every request that no other route takes."""

from aiohttp import web
from aiohttp.typedefs import Handler


class CatchAll(web.DynamicResource):
    """It takes any method and path without matching its pattern, whose captured path nothing needs."""

    def __init__(self, handler: Handler) -> None:
        super().__init__("/{tail:(?s:.*)}")
        self._route = self.add_route("*", handler)
        self._methods = {"*"}

    async def resolve(self, request: web.Request) -> tuple[web.UrlMappingMatchInfo | None, set[str]]:
        if not request.rel_url.raw_path.startswith("/"):  # As in `OPTIONS *`.
            return None, set()
        return web.UrlMappingMatchInfo({}, self._route), self._methods
