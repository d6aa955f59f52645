"""A search as it was read from a request: with a window, or with stored tags."""

from collections.abc import Sequence

from msgspec import Struct

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.search import Request, SearchRequest, TagFacet, Window
from dcproxy.proxy.engines import Profile
from dcproxy.proxy.tag_tree import TagTree


class Plan(Struct, frozen=True):
    """One search, and all that is needed to get its answer."""

    search: SearchRequest
    query: str
    explain: bool
    window: Window
    window_request: Request
    covered: bool
    """The caller's own result holds the window."""
    key: bytes
    """Names the window and its answer in the cache. Empty if they are not to be cached."""
    caller: bytes
    """Stands for the caller's credentials and the index."""
    profile: Profile

    @property
    def leaves_window(self) -> bool:
        """Whether the caller's page may have hits that the window lacks."""
        search = self.search
        refined = self.window.ranked and search.is_refined
        return search.has_window and search.wants_hits and (refined or search.page_end > self.window.size)


class TagPlan(Struct, frozen=True):
    """One search whose topics the backend counts from stored tags."""

    search: SearchRequest
    query: str
    facet: TagFacet
    chosen: list[CategoryPath]
    """The topics of a drill-down. The empty path is `other`."""
    caller: bytes
    """Stands for the caller's credentials and the index."""
    profile: Profile
    # The rest is about the whole request, and is the same in all its plans.
    request: Request
    """The caller's, with each search's facet and filter."""
    unfiltered: Request | None = None
    """The same without the filters, if they narrow the facets."""
    topics: list[str] = []
    """The chosen topics, for the log."""
    unknown: str = ""
    """An id of `dc.category` that names nothing."""

    @property
    def tags(self) -> TagTree:
        assert self.profile.tags
        return self.profile.tags


Plans = Sequence[Plan | TagPlan]
"""Those of one request, which are all of one kind."""
