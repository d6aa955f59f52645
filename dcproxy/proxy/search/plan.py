"""A request as it was read: what each of its searches asks for, and where its topics come from."""

from typing import Any

from msgspec import Struct

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.search import Request, SearchRequest, TagFacet, Window
from dcproxy.proxy.engines import Profile
from dcproxy.proxy.tag_tree import TagTree

Chosen = dict[str, CategoryPath | None]
"""The ids of chosen topics, each with its path if the request spells that out."""


class Plan(Struct, frozen=True, kw_only=True):
    """One search that gets an answer."""

    search: SearchRequest
    query: str
    profile: Profile
    caller: bytes
    """Stands for the caller's credentials and the index."""
    chosen: Chosen
    filters: bool
    """The hits are narrowed to the chosen topics. A search for the menu's counts alone needs no filter."""
    narrows_facets: bool

    def common(self) -> dict[str, Any]:
        """The members that every kind of plan has."""
        return {name: getattr(self, name) for name in Plan.__struct_fields__}


class WindowPlan(Plan, frozen=True):
    """Its topics come from classifying a window."""

    window: Window
    request: Request
    """The request for the window."""
    key: bytes
    """Names the window and its answer in the cache. Empty if they are not to be cached."""
    explain: bool = False
    covered: bool = False
    """The caller's own result holds the window."""
    differs: bool = False
    """The window lacks the caller's sort or some of its filters, so it is not the start of its hits."""
    refined: Request | None = None
    """The request for the window with the filters on `proxy.refinements`, if the search has any."""


class TagPlan(Plan, frozen=True):
    """The backend counts its topics from stored tags."""

    facet: TagFacet
    paths: dict[str, CategoryPath]
    """The chosen topics that the model has, by their ids. The empty path is `other`."""

    @property
    def tags(self) -> TagTree:
        return self.profile.tags.trees[self.facet.field]


class Plans(Struct, frozen=True):
    """The plans of one request, which are all of one kind."""

    each: list[Plan]
    searches: int
    """How many searches the source has read."""
    tagged: Request | None = None
    """With tags: the caller's request with each search's facet and filter."""
    unfiltered: Request | None = None
    """The same without the filters, where they would narrow the counts."""
