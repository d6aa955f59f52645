"""A live directory that answers in JSON."""

from collections.abc import Iterator
from typing import Any

import msgspec
from pydantic import Field

from dcproxy.contracts.directory import Listing
from dcproxy.contracts.search import FieldPaths, Response
from dcproxy.errors import BackendError
from dcproxy.toolkit.directories import values_at
from dcproxy_plugins.directories.documents import DocumentFields, levels_of, texts_of
from dcproxy_plugins.directories.live.template import TemplateDirectory, TemplateOptions
from dcproxy_plugins.directories.values import read_alone


class JsonSearchOptions(TemplateOptions, DocumentFields):
    listings: str = ""
    """The dotted path of the listings in a response, such as `hits.hits._source`. Unset: its top level."""
    path: FieldPaths = Field(default=("path",), min_length=1)
    """The field of the category, or a list with one field for each level."""
    separator: str = Field(default=">", min_length=1)
    """What stands between the names of a path, or `none`."""


class JsonSearch(TemplateDirectory):
    """Live: a JSON API or a search index."""

    name = "json-search"
    options_model = JsonSearchOptions
    options: JsonSearchOptions

    def listings(self, response: Response) -> Iterator[Listing]:
        options = self.options
        for document in self._documents(response.body):
            texts = texts_of(document, options)
            for path in read_alone(levels_of(document, options.path), options) or [()]:
                yield Listing(path, *texts)

    def _documents(self, body: bytes) -> list[dict[str, Any]]:
        try:
            value = msgspec.json.decode(body)
        except (ValueError, RecursionError):
            raise BackendError("its response is not JSON") from None
        place = self.options.listings
        first = place.partition(".")[0]
        if isinstance(value, dict) and not (place in value or first in value):
            raise BackendError(f"its response has no list at {place!r}; see live.listings")
        return [found for found in values_at(value, place) if isinstance(found, dict)]
