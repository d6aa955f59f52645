"""Tags a Meilisearch index.

Meilisearch merges a partial document into the stored one, but has no conditional write. So if anyone else has
written to the index, a batch is read again after its tags are in, to find the documents whose text changed.
Without `skipCreation` a write also brings a deleted document back, as a *husk* with only its key and its
tags. Those are deleted again.
"""

import re
import secrets
import time
from collections.abc import Callable, Generator, Iterator
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

from dcproxy.contracts.tags import (
    STAMP_PREFIX,
    Batch,
    Marks,
    Refused,
    Scan,
    Setup,
    Stored,
    TagWriter,
    Written,
)
from dcproxy.errors import BackendError
from dcproxy.toolkit.searches import texts
from dcproxy_plugins.backends.meilisearch.scan import Documents
from dcproxy_plugins.backends.meilisearch.writes import holds_tags

_LONGEST_POLL_SECONDS = 2
_MOST_READ_SINGLY = 20
"""Reading so many documents one by one takes about as long as reading a page of them."""
_PAGE_BYTES = 20 << 20
_PLAIN_NAME = re.compile(r"(?!_geo)[\w.-]+")
_JSON = {"Content-Type": "application/json"}
_EVERY_FIELD = re.compile(r"\bin\s+(fields|doc)\b|\{\{-?\s*(doc|fields)\s*[-|}]")
"""How an embedder's template takes in fields without naming them."""
Document = dict[str, Any]


class MeilisearchWriter(TagWriter):
    """Merges the field into each document, and then checks that the document has not changed meanwhile."""

    name = "meilisearch"
    takes_pins = False
    _last_task = -1
    """The newest task that had finished before the batch in hand was read."""
    _place = 0
    """Where the batch before ended among the documents that have the stamp."""

    @cached_property
    def _documents(self) -> Documents:
        return Documents(self.server, quote(self.target.index, safe=""))

    @cached_property
    def _husks(self) -> set[Any]:
        """The keys of the husks seen since `tidy` last ran."""
        return set()

    @cached_property
    def _skips_creation(self) -> bool:
        """Meilisearch refuses a write without a body, but first a parameter that it does not know."""
        try:
            self.server("PUT", f"{self._documents.path}/documents?skipCreation=true", headers=_JSON)
        except Refused as refusal:
            if refusal.status != 400:
                raise
            return "skipCreation" not in str(refusal)
        return True

    def _settings(self) -> dict[str, Any]:
        if "searchableAttributes" not in (settings := self.server("GET", f"{self._documents.path}/settings")):
            raise BackendError("the answer has no settings of an index; is this Meilisearch?")
        return settings

    def check(self, warn: Callable[[str], None]) -> list[Setup]:
        for task in self._tasks(1, types="settingsUpdate"):  # The user may just have followed our advice.
            self._wait(task["uid"])
        index, field, settings, setups = self.target.index, self.target.field, self._settings(), []
        if not self._skips_creation:
            self.refuse(
                "deletions",
                "before version 1.31, Meilisearch brings back the key of a document that is deleted while it "
                "is tagged. `tag` deletes it again, and with it a partial update (PUT) that comes just then "
                "and sets no filterable field",
            )
        for path, template in texts(settings.get("embedders") or {}):
            unsearched = "is_searchable" in template and not self.searched(field)
            if field in template or (_EVERY_FIELD.search(template) and not unsearched):
                self.refuse(
                    "embedders",
                    f"the template embedders.{path} would take in {field}, so every document would be "
                    "embedded again; let it name your own fields",
                )
        if not holds_tags(settings, field):
            setups.append(Setup(f"{field} as a filterable attribute of {index}", self._make_filterable))
        # While a new model's tags replace the old one's, the field holds the ids and stamps of both.
        if settings["faceting"]["maxValuesPerFacet"] < (needed := 2 * self.target.categories + 10):
            most = -(-needed // 100) * 100
            change = partial(self._change, "PATCH", "faceting", {"maxValuesPerFacet": most})
            setups.append(
                Setup(f"faceting.maxValuesPerFacet of {index} as {most}, to count every topic", change)
            )
        return setups

    def searched(self, field: str) -> str:
        if {"*", field}.isdisjoint(names := self._settings()["searchableAttributes"]):
            return ""
        if "*" in names:
            names = [name for each in self._documents.fetch([], 0, 1000)["results"] for name in each]
        own = [name for name in dict.fromkeys(names) if name not in (field, "_vectors")]
        command = self.server.curl("PUT", f"{self._documents.path}/settings/searchable-attributes", own)
        return (
            f"searches of {self.target.index} also look at {field}, so that `beer 6` would match ids. List "
            f"the fields to search, the most important first: {command}"
        )

    def _make_filterable(self) -> None:
        if not holds_tags(settings := self._settings(), self.target.field):  # Else another slice was first.
            self._change(
                "PUT", "filterable-attributes", [*settings["filterableAttributes"], self.target.field]
            )

    def _change(self, method: str, setting: str, value: Any) -> None:
        self._finish(self.server(method, f"{self._documents.path}/settings/{setting}", json=value))

    def batch_size(self) -> int:
        """Each write takes long, however small it is. So a batch has as many documents as memory allows."""
        sample = self._documents.fetch([], 0, 100)["results"]
        return min(max(_PAGE_BYTES * len(sample) // len(repr(sample)), super().batch_size()), 10_000)

    def marks(self) -> Marks:
        """Meilisearch tells that the index was written to, but not where."""
        done = self._tasks(1, statuses="succeeded")
        return {"": (0, f"{done[0]['uid']} {done[0]['finishedAt']}")} if done else {}

    def read(self, scan: Scan) -> Generator[Batch, None, None]:
        """Meilisearch has no slices, so each slice reads all documents and keeps its own."""
        documents, stamped = self._documents, f"{self.target.field} = {scan.stamp}"
        wanted = [scan.query] if scan.query else []
        parts = [wanted]
        if holds_tags(self._settings(), self.target.field):  # A document may move to the end as it is tagged.
            parts = [[stamped, *wanted]] if scan.recheck or scan.changes else []
            parts.append([f"NOT {stamped}", *wanted])
        total = sum(map(documents.count, parts)) // scan.slices
        for part in parts:
            yield from (Batch(own, total) for own in self._batches(part, scan))

    def _batches(self, filters: list[str], scan: Scan) -> Iterator[list[Stored]]:
        """A slice gathers its documents from several pages, so that its writes are as few as can be."""
        own: dict[str, Document] = {}
        self._note_last_task()
        for page in self._documents.pages(filters, scan.size):
            own |= {name: each for each in page if scan.holds(name := self._id(each))}
            if len(own) + len(page) // scan.slices > scan.size:
                yield self._stored(own)
                own = {}
                self._note_last_task()
        yield self._stored(own)

    def _stored(self, documents: dict[str, Document]) -> list[Stored]:
        return [Stored(name, each) for name, each in documents.items() if self._has_content(each)]

    def _note_last_task(self) -> None:
        try:
            self._last_task = next((task["uid"] for task in self._tasks(1, statuses="succeeded")), -1)
        except Refused:  # Reading alone needs no right to see tasks.
            self._last_task = -1

    def _id(self, document: Document) -> str:
        if (key := self._documents.key) not in document:
            raise BackendError(f"the primary key {key} is inside an object, which an update would replace")
        return str(document[key])

    def _has_content(self, document: Document) -> bool:
        """A document of nothing but a key gets no tags, so that one of a key and a stamp is always a husk."""
        if document.keys() - {self._documents.key, self.target.field}:
            return True
        tags = document.get(self.target.field)
        if isinstance(tags, list) and tags and str(tags[-1]).startswith(STAMP_PREFIX):
            self._husks.add(document[self._documents.key])
        return False

    def write(self, tagged: list[tuple[Stored, list[str]]]) -> Written:
        ours = self._merge({document.values[self._documents.key]: tags for document, tags in tagged})
        if [task["uid"] for task in self._tasks(2)] == [ours, self._last_task]:
            return Written(len(tagged))
        latest = self._latest([document.id for document, _ in tagged], stamp=tagged[0][1][-1])
        return self.compare(tagged, self._stored(latest))

    def _merge(self, tags: dict[Any, list[str]]) -> int:
        key = self._documents.key
        documents = [{key: name, self.target.field: values} for name, values in tags.items()]
        parameters = {"primaryKey": key, **({"skipCreation": "true"} if self._skips_creation else {})}
        path = f"{self._documents.path}/documents"
        return self._finish(self.server("PUT", path, params=parameters, json=documents))

    def _latest(self, ids: list[str], stamp: str) -> dict[str, Document]:
        """Old versions fetch by id only one at a time."""
        found = {}
        if len(ids) > _MOST_READ_SINGLY:
            try:
                page = self._documents.fetch([], 0, len(ids), ids=ids)["results"]
                return {self._id(each): each for each in page}
            except Refused:
                found = self._among_stamped(set(ids), stamp)
        latest = {name: found.get(name) or self._one(name) for name in ids}
        return {name: document for name, document in latest.items() if document}

    def _among_stamped(self, ids: set[str], stamp: str) -> dict[str, Document]:
        """Looks through pages for as long as that is quicker than reading the missing documents singly.

        A rewritten document takes the first free place: near the last batch, the end or the start.
        """
        stamped, found = [f"{self.target.field} = {stamp}"], dict[str, Document]()
        size, count = super().batch_size(), self._documents.count(stamped)
        likely = self._place, count, 0
        offsets = sorted(range(0, count, size), key=lambda offset: min(abs(offset - each) for each in likely))
        misses = 0
        for offset in offsets:
            if len(ids) - len(found) <= misses * _MOST_READ_SINGLY:
                break
            page = self._documents.fetch(stamped, offset, size)["results"]
            if own := {name: each for each in page if (name := self._id(each)) in ids}:
                found, self._place = found | own, offset
            else:
                misses += 1
        return found

    def _one(self, name: str) -> Document | None:
        try:
            return self.server("GET", f"{self._documents.path}/documents/{quote(name, safe='')}")
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    def tidy(self) -> None:
        """Mark the husks, then delete by the mark, so that a document written meanwhile is not deleted."""
        if not self._husks or self._skips_creation:
            return
        mark = _unique_stamp()
        self._merge({key: [mark] for key in self._husks})
        marked = self._latest(list(map(str, self._husks)), mark).values()
        if revived := [each[self._documents.key] for each in marked if self._has_content(each)]:
            self._merge({key: [_unique_stamp()] for key in revived})
        self._husks.clear()
        # A partial update keeps the mark. It is spared if it sets a field that a filter can see.
        names = [
            each for each in self._settings()["filterableAttributes"] if _PLAIN_NAME.fullmatch(str(each))
        ]
        bare = [
            f'"{name}" NOT EXISTS' for name in names if name not in (self.target.field, self._documents.key)
        ]
        doomed = {"filter": [f"{self.target.field} = {mark}", *bare]}
        self._finish(self.server("POST", f"{self._documents.path}/documents/delete", json=doomed))

    def refresh(self) -> None:
        """Wait for the writes that are queued, such as the last one of a run that was killed."""
        for task in self._tasks(1):
            self._wait(task["uid"])

    def _tasks(self, count: int, **filters: str) -> list[dict[str, Any]]:
        """The index's newest tasks."""
        parameters = {"indexUids": self.target.index, "limit": count, **filters}
        return list(self.server("GET", "/tasks", params=parameters).get("results", ()))

    def _finish(self, queued: dict[str, Any]) -> int:
        task = self._wait(queued["taskUid"])
        if task["status"] != "succeeded":
            reason = (task.get("error") or {}).get("message", "")
            raise BackendError(
                f"Meilisearch's task {task['uid']} has status {task['status']}: {reason!r:.300}"
            )
        return int(task["uid"])

    def _wait(self, uid: int) -> dict[str, Any]:
        pause = 0.01
        while (task := self.server("GET", f"/tasks/{uid}"))["status"] in ("enqueued", "processing"):
            time.sleep(pause)
            pause = min(pause * 1.3, _LONGEST_POLL_SECONDS)
        return task


def _unique_stamp() -> str:
    """The stamp of no model, so that the next run looks at its document again."""
    return STAMP_PREFIX + secrets.token_hex(6)
