"""What a search source adds so that the proxy can tag documents on their way into the index."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from dcproxy.contracts.search import Place, Request


class Incoming(Struct, frozen=True, gc=False):
    """One document of a write."""

    index: str
    values: Mapping[str, Any]
    piece: int
    """Which of the write's pieces holds its JSON."""
    place: Place = ()
    """Where its fields stand in that piece."""
    partial: bool = False
    """It updates some fields of a stored document."""
    operation: str = ""
    """The key of an object in which the tags must stand, such as Solr's `set`."""


class Write(Struct, frozen=True):
    """A request's body, in pieces that make it up when they are joined."""

    pieces: list[bytes]
    documents: list[Incoming]


class WriteSource(ABC):
    """A second base class for a search source whose backend can hold tags."""

    @abstractmethod
    def written_index(self, method: str, path: str) -> str | None:
        """None unless the request may write documents. Empty if only its body names the indices."""

    @abstractmethod
    def read_write(self, request: Request) -> Write:
        """`Skip` or a ValueError if it cannot be read. Documents that cannot be tagged are left out."""

    @abstractmethod
    def field_request(self, write: Request, index: str, field: str) -> Request:
        """A request for how the index defines the field."""

    @abstractmethod
    def holds_tags(self, result: bytes, field: str) -> bool:
        """Whether that request's result shows a field that is set up for tags."""
