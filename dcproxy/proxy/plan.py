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
    profile: Profile
