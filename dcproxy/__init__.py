"""Sort search results into a deep tree of named topics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dcproxy.errors import DcproxyError

if TYPE_CHECKING:
    from dcproxy.api import Sorter, build

__all__ = ["DcproxyError", "Sorter", "build"]


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that importing a contract does not import all of the product."""
    if name in __all__:
        return getattr(import_module("dcproxy.api"), name)
    raise AttributeError(f"module 'dcproxy' has no attribute {name!r}")
