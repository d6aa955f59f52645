"""The contract of a search source that serves the topics to InstantSearch's hierarchical menu.

The client asks for attributes such as `dcproxy.lvl0` as if the index had them. The source takes them out of
the request, and writes the proxy's counts into the result as the backend would.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

from msgspec import Struct

from dcproxy.contracts.search import Place, Request

Level = Callable[[object], int | None]
"""Gives the level of the menu that an attribute names, or None if the attribute is the backend's own."""
Counts = dict[str, dict[str, int]]
"""For each facet's name, its values and their counts."""


class MenuFacet(Struct, frozen=True):
    """A request for the counts of one level, or of its `size` largest entries."""

    level: int
    size: int | None = None


class MenuSearch(Struct):
    """What one search of a request asks of the menu."""

    place: Place = ()
    """As `SearchRequest.place`."""
    wants_hits: bool = True
    facets: dict[str, MenuFacet] = {}
    """By the name that each has in the result."""
    filters: list[list[str]] = []
    """A hit must stand under one entry of each list. An entry reads `A > B`."""
    has_other_facets: bool = False
    has_stray_filter: bool = False
    """It filters by the menu in a way that cannot be taken out, and the backend would not refuse that."""
    needs_values: bool = False
    """The client will never show a level that has no value in this result."""


class MenuSource(ABC):
    """A second base class for a `SearchSource`."""

    def takes_filter(self, method: str, path: str) -> bool:
        """Whether a request that is no search may hold a filter, as a count or a deletion by query does.

        It then comes to `take_menu` too, so that a filter by the menu is applied or refused.
        """
        return False

    @abstractmethod
    def take_menu(self, request: Request, level: Level) -> tuple[bytes, list[MenuSearch]]:
        """The request's body without the menu, and its searches. A ValueError if it cannot be read."""

    @abstractmethod
    def add_menu(self, result: bytes, counts: Counts, total: int | None) -> bytes:
        """The result with these facets and, if `total` is given, that number of matches."""
