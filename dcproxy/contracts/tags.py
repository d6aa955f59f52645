"""The contract of tag writers, which `dcproxy tag` uses to read an index and to set one field in it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, ClassVar, Protocol
from zlib import crc32

from msgspec import Struct

from dcproxy.contracts.plugin import Options, Plugin
from dcproxy.errors import BackendError, InputError

STAMP_PREFIX = "zz"
"""Starts each value of the field that is not a node's id. No id starts so, and hardly any search word."""
MOST_SLICES = 1024
"""Some backends refuse more."""
LONGEST_OWN_REFRESH = 60
"""Seconds. A backend that takes longer to publish a write leaves that to the application."""

Marks = dict[str, tuple[int, str]]
"""For each shard: a number that no later write is below, and a text that changes with each write."""


def mark_of(newest: Sequence[int]) -> tuple[int, str]:
    """From the numbers of a shard's newest writes. It reaches back, as a write may show after a later one."""
    return min(newest, default=0), f"{max(newest, default=0)} {crc32(repr(newest).encode())}"


class Refused(InputError):
    """The server answered with an error."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Server(Protocol):
    """The backend, with the user's credentials. It waits and tries again while the backend is busy."""

    def __call__(self, method: str, path: str, **content: Any) -> dict[str, Any]:
        """The answer's JSON. `content` is `json`, `data`, `params` or `headers`, as `requests` takes them.

        Raises `Refused` if the status is not 2xx.
        """

    def send(self, method: str, path: str, **content: Any) -> bytes:
        """The answer's bytes. The request is sent only once, even to a busy backend."""

    def curl(self, method: str, path: str, body: Any = None) -> str:
        """The request as a command for the user to run, without credentials."""


class Target(Struct, frozen=True):
    """Where the tags go."""

    index: str
    field: str
    text_paths: list[str]
    """The fields that may hold a document's text."""
    search_options: Mapping[str, Any]
    """The options of the configuration's `search` section."""
    categories: int
    """How many different ids the field may come to hold."""
    accepted_risks: tuple[str, ...] = ()
    """The names in `tags.accept`. A writer does not refuse an index for these."""


class Scan(Struct, frozen=True):
    """Which documents to read."""

    size: int
    """How many documents make a batch."""
    stamp: str
    """The value that marks a document as tagged by this model."""
    recheck: bool = False
    """Also read the documents that have the stamp."""
    query: str = ""
    """A filter in the backend's own syntax."""
    slice: int = 0
    slices: int = 1
    """Each document belongs to exactly one of the slices 0 to `slices` - 1."""
    changes: Mapping[str, int] = {}
    """For shards that `marks` names: also read the documents of the writes from this number on."""

    def holds(self, document_id: str) -> bool:
        """Whether a document is in this slice, for a backend that has no slices of its own."""
        return crc32(document_id.encode()) % self.slices == self.slice


class Stored(Struct, frozen=True, gc=False):
    """A document as it was read."""

    id: str
    values: Mapping[str, Any]
    """Its text fields and its tags, at least."""
    handle: Any = None
    """What the writer needs to update this version of the document and no other."""


class Batch(Struct, frozen=True):
    documents: list[Stored]
    total: int | None = None
    """How many documents the whole scan will give, if the backend can tell."""


class Written(Struct):
    """What became of a batch. A document that is in none of these was deleted meanwhile."""

    count: int = 0
    again: list[Stored] = []
    """Documents that changed since they were read, as they are now, and those put off by a busy backend."""
    failures: list[str] = []
    """For each document that the backend refused: its id and the reason."""
    busy: bool = False
    """The backend asked for a pause."""


class Setup(Struct, frozen=True):
    """A change that the index needs before it can hold tags."""

    description: str
    apply: Callable[[], object]


class TagWriter(Plugin, ABC):
    """Tags one kind of backend. It has the name of that backend's search source."""

    usual_fields: ClassVar[tuple[str, ...]] = ("dcproxy_topics",)
    """Where tags are if `tags.field` is unset. `tag` writes the first, and the proxy tries each."""
    takes_pins: ClassVar[bool] = True
    """Whether the proxy can apply pins to this backend's tagged searches."""

    def __init__(self, options: Options, server: Server, target: Target) -> None:
        super().__init__(options)
        self.server = server
        self.target = target

    @abstractmethod
    def check(self, warn: Callable[[str], None]) -> list[Setup]:
        """What the index still needs. It changes nothing, and raises BackendError if data would be lost."""

    @abstractmethod
    def read(self, scan: Scan) -> Generator[Batch, None, None]:
        """The scan's documents. Each batch is written before the next is asked for."""

    @abstractmethod
    def write(self, tagged: list[tuple[Stored, list[str]]]) -> Written:
        """Set each document's field to its values, and leave all else as the application wrote it."""

    @abstractmethod
    def refresh(self) -> None:
        """Make all writes so far visible to searches."""

    def batch_size(self) -> int:
        """How many documents to read and write at once, unless `tags.batch_size` says."""
        return 1000

    def manual_refresh(self) -> str:
        """The command that publishes writes, if the backend leaves that to the application."""
        return ""

    def searched(self, field: str) -> str:
        """If ordinary searches would match the field's values: why, and what to do about it."""
        return ""

    def marks(self) -> Marks:
        """How far the visible writes have come. With none, each run reads every document."""
        return {}

    def tidy(self) -> None:
        """Undo any side effect that reading and writing have come across. A dry run does not call it."""

    def refuse(self, risk: str, reason: str) -> None:
        """Raise BackendError, unless the user has accepted the risk of this name."""
        if risk not in self.target.accepted_risks:
            raise BackendError(f"{reason}\nTo go on all the same, add `{risk}` to tags.accept")

    def compare(self, tagged: list[tuple[Stored, list[str]]], latest: list[Stored]) -> Written:
        """For a writer that reads its batch back: a document is done if it has its tags and its old text."""
        names = {name for path in self.target.text_paths for name in (path, path.partition(".")[0])}
        sent, written = {document.id: (document.values, tags) for document, tags in tagged}, Written()
        for document in latest:
            (before, tags), now = sent[document.id], document.values
            same_text = all(before.get(name) == now.get(name) for name in names)
            if same_text and set(now.get(self.target.field) or ()) == set(tags):
                written.count += 1
            else:
                written.again.append(document)
        return written
