"""A crawl's store: a folder with one SQLite file, which holds a directory's records and its pages' text."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from dcproxy.contracts.directory import (
    Attribution,
    Category,
    Document,
    Example,
    Identifier,
    Listing,
    Record,
    Skipped,
    Translation,
)
from dcproxy.errors import InputError
from dcproxy.files.opening import local_path

FILE = "crawl.sqlite"
FORMAT = 1
_LOCK = ".lock"
_KINDS: dict[str, type[Record]] = {
    kind.__name__: kind for kind in (Listing, Example, Document, Category, Attribution, Translation)
}
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE records (kind TEXT NOT NULL, json TEXT NOT NULL, url TEXT NOT NULL);
    CREATE INDEX records_by_url ON records (url);
    CREATE TABLE texts (url TEXT PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE wanted (url TEXT PRIMARY KEY, host TEXT NOT NULL, run INT NOT NULL DEFAULT 0, fault TEXT);
    CREATE INDEX wanted_by_host ON wanted (host, run);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class CrawlStore:
    """`wanted` holds the pages without text; `run` is the last run that tried one, or 0."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._run = database.execute("SELECT coalesce(max(run), 0) + 1 FROM wanted").fetchone()[0]

    def replace_records(self, records: Iterable[Record], host_of: Callable[[str], str]) -> None:
        """All or nothing. The text that was fetched stays, in case its page is listed again."""
        rows = (
            (type(record).__name__, msgspec.json.encode(record).decode(), _page_of(record))
            for record in records
            if not isinstance(record, Skipped | Identifier)
        )
        self._database.create_function("host_of", 1, host_of)
        with self._database as database:
            database.execute("DELETE FROM records")
            database.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
            if not database.execute("SELECT 1 FROM records WHERE url != ''").fetchone():
                raise InputError("no listing has a URL, so there is nothing to crawl")
            database.execute("DELETE FROM wanted WHERE url NOT IN (SELECT url FROM records)")
            database.execute(
                "INSERT OR IGNORE INTO wanted (url, host) SELECT url, host_of(url) FROM records"
                " WHERE url != '' AND url NOT IN (SELECT url FROM texts) ORDER BY rowid"
            )

    def hosts(self, retrying: bool) -> list[str]:
        """Those with most pages first, since they take longest."""
        query = "SELECT host FROM wanted WHERE run BETWEEN ? AND ? GROUP BY host ORDER BY count(*) DESC"
        return [host for (host,) in self._database.execute(query, self._runs(retrying))]

    def urls(self, host: str, retrying: bool) -> list[str]:
        query = "SELECT url FROM wanted WHERE host = ? AND run BETWEEN ? AND ? ORDER BY run, rowid"
        return [url for (url,) in self._database.execute(query, (host, *self._runs(retrying)))]

    def _runs(self, retrying: bool) -> tuple[int, int]:
        return (1, self._run - 1) if retrying else (0, 0)

    def fetched(self, url: str, text: str) -> None:
        with self._database as database:
            database.execute("INSERT INTO texts VALUES (?, ?)", (url, text))
            database.execute("DELETE FROM wanted WHERE url = ?", (url,))

    def failed(self, url: str, fault: str) -> None:
        with self._database as database:
            database.execute("UPDATE wanted SET run = ?, fault = ? WHERE url = ?", (self._run, fault, url))

    def count_texts(self) -> int:
        query = "SELECT count(*) FROM texts WHERE url IN (SELECT url FROM records)"
        return int(self._database.execute(query).fetchone()[0])

    def count_faults(self) -> dict[str, int]:
        """The pages without text, by cause."""
        query = "SELECT coalesce(fault, 'not tried yet'), count(*) FROM wanted GROUP BY 1 ORDER BY 2 DESC"
        return dict(self._database.execute(query))

    def records(self, characters: int) -> Iterator[Record]:
        """The directory, with the start of each page's text after its listing's description."""
        query = "SELECT kind, json, text FROM records LEFT JOIN texts USING (url) ORDER BY records.rowid"
        for kind, json, text in self._database.execute(query):
            record = msgspec.json.decode(json, type=_KINDS[kind])
            if text and isinstance(record, Listing):
                record = replace(record, description=f"{record.description} {text[:characters]}".strip())
            yield record


def _page_of(record: Record) -> str:
    return record.url.strip().partition("#")[0] if isinstance(record, Listing) else ""


def _folder(location: str | Path) -> Path:
    path = local_path(str(location))
    return path.parent if path.name == FILE else path


def is_store(location: str | Path) -> bool:
    """Whether `location` is a store's folder or its file."""
    return "://" not in str(location) and (_folder(location) / FILE).is_file()


@contextmanager
def reading(location: str | Path) -> Iterator[CrawlStore]:
    """A crawl may be writing to the store meanwhile."""
    if not is_store(folder := _folder(location)):
        raise InputError(f"{folder}: is not a crawl's store: it has no {FILE}")
    with _connected(folder) as database:
        yield _checked(database, folder)


@contextmanager
def writing(folder: Path) -> Iterator[CrawlStore]:
    """Creates the store if need be. Each page is saved on its own, so a killed crawl loses none."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / FILE).exists() and any(path.name != _LOCK for path in folder.iterdir()):
        raise InputError(f"{folder}: holds other files and is not a crawl's store; choose a new folder")
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another crawl is using this store") from None
    with lock, _connected(folder) as database:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.executescript(_SCHEMA)
        store = _checked(database, folder)
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        yield store
        with suppress(sqlite3.OperationalError):  # Without a log file, a read-only copy can be read.
            database.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def _connected(folder: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(folder / FILE)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(f"{folder}: the crawl's store cannot be used: {error}") from None


def _checked(database: sqlite3.Connection, folder: Path) -> CrawlStore:
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise InputError(f"{folder}: the store has format {version}; this dcproxy reads format {FORMAT}")
    return CrawlStore(database)
