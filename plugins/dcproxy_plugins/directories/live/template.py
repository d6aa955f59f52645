"""A request that is described in YAML, with `{query}` where the words go."""

from abc import ABC
from typing import Any, Self
from urllib.parse import quote

import msgspec
from pydantic import JsonValue, SecretStr, model_validator
from yarl import URL

from dcproxy.contracts.directory import Attribution
from dcproxy.contracts.live import LiveDirectory, LiveOptions, LiveRequest
from dcproxy.contracts.plugin import invalid_key

QUERY = "{query}"
_MARK = "DCPROXYQUERY"


class TemplateOptions(LiveOptions):
    search_url: SecretStr
    """The address of a search, with `{query}` in its path or parameters. It may hold a user and password."""
    body: dict[str, JsonValue] | None = None
    """JSON to POST, with `{query}` in its strings. Unset: the request is a GET."""
    headers: dict[str, SecretStr] = {}  # noqa: RUF012
    """Headers to send, such as the directory's own API key."""
    credit: str = ""
    """The attribution that the page shows."""

    @model_validator(mode="after")
    def _has_place_for_query(self) -> Self:
        template = self.search_url.get_secret_value()
        try:
            url = URL(template.strip().replace(QUERY, _MARK))
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise invalid_key(
                "search_url", "expected an address such as https://example.org/search?q={query}"
            )
        if _MARK.lower() in url.authority.lower():
            raise invalid_key("search_url", "{query} may stand only in the path or the parameters")
        if _MARK not in url.path_qs and _filled(self.body, "") == self.body:
            raise invalid_key("search_url", 'put {query} here, or "{query}" with its quotes into `body`')
        return self


class TemplateDirectory(LiveDirectory, ABC):
    options: TemplateOptions

    def __init__(self, options: TemplateOptions) -> None:
        super().__init__(options)
        self._url = str(URL(options.search_url.get_secret_value().strip().replace(QUERY, _MARK)))
        self._headers = {name.title(): value.get_secret_value() for name, value in options.headers.items()}
        if options.credit:
            self.attribution = Attribution(options.credit, str(URL(self._url).origin()))

    def request(self, query: str) -> LiveRequest:
        # In a path, a query of dots alone would name another address.
        url = self._url.replace(_MARK, quote(query, safe="") if query.strip(".") else "")
        if self.options.body is None:
            return LiveRequest(url, headers=self._headers)
        body = msgspec.json.encode(_filled(self.options.body, query))
        return LiveRequest(url, "POST", {"Content-Type": "application/json", **self._headers}, body)


def _filled(value: Any, query: str) -> Any:
    if isinstance(value, dict):
        return {key: _filled(inner, query) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, query) for inner in value]
    return value.replace(QUERY, query) if isinstance(value, str) else value
