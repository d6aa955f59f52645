"""The contract of live directories. A plugin translates; the proxy does the networking."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from msgspec import Struct
from pydantic import Field

from dcproxy.contracts.directory import Attribution, DirectorySource, Listing, Record, Source
from dcproxy.contracts.plugin import ConfigPath, Options
from dcproxy.contracts.search import Response
from dcproxy.errors import ConfigError


class LiveOptions(Options):
    """The options that every live directory has."""

    wait_ms: float = Field(default=150, ge=0, allow_inf_nan=False)
    """The longest that a search waits for the directory, and never over half of `proxy.budget_ms`. A later
    answer is kept for the next search."""
    timeout_seconds: float = Field(default=10, gt=0, le=300)
    """How long one request may take in all."""
    requests_per_second: float = Field(default=10, gt=0, allow_inf_nan=False)
    """The most requests of all workers together. Further searches go without the directory."""
    retry_seconds: float = Field(default=30, ge=0, allow_inf_nan=False)
    """How long the directory is left alone after three failures in a row, or a 429. A longer `Retry-After`
    is obeyed, up to an hour."""
    response_bytes: int = Field(default=2 << 20, ge=1)
    """The largest response that is read, after decompression."""
    max_listings: int = Field(default=100, ge=1, le=1000)
    """The most listings of one response that are used."""
    ca_file: ConfigPath | None = None
    """PEM certificates to trust instead of the system's."""


class LiveRequest(Struct, frozen=True):
    """An HTTP request. `url` is absolute and percent-encoded."""

    url: str
    method: str = "GET"
    headers: Mapping[str, str] = {}
    body: bytes = b""


class LiveDirectory(DirectorySource, ABC):
    """A directory that is asked beside each search. Threads share one instance."""

    options_model: ClassVar[type[Options]] = LiveOptions
    options: LiveOptions

    attribution: Attribution | None = None
    """The credit that the page shows."""

    @abstractmethod
    def request(self, query: str) -> LiveRequest:
        """The request that searches the directory."""

    @abstractmethod
    def listings(self, response: Response) -> Iterable[Listing]:
        """The listings of a successful response, best first, with an empty path if they have no category.

        Raises BackendError for a response in another shape. Its message is logged, so it quotes no content.
        """

    def read(self, source: Source) -> Iterator[Record]:
        raise ConfigError(f"{self.name} is asked at query time: name it under `live` in the configuration")
