"""What step 1 makes of a search."""

from msgspec import Struct

from dcproxy.contracts.search import Request, SearchRequest, Window
from dcproxy.proxy.engines import Profile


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
