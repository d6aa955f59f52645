"""Tags an Elasticsearch or OpenSearch index.

An update would parse a document and write it anew, which respells its numbers and raises its version. So the
stored bytes are fetched, given the field, and indexed at the same version. The backend refuses that if the
application has written or deleted the document since.
"""

import re
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec.json import encode

from dcproxy.contracts.tags import (
    LONGEST_OWN_REFRESH,
    STAMP_PREFIX,
    Batch,
    Marks,
    Refused,
    Scan,
    Setup,
    Stored,
    TagWriter,
    Written,
    mark_of,
)
from dcproxy.errors import BackendError
from dcproxy.toolkit.searches import (
    add_member,
    items,
    members,
    object_of,
    read_json,
    value_at,
    without_member,
)
from dcproxy_plugins.backends.elasticsearch.scan import complete_hits, matching, scroll
from dcproxy_plugins.backends.elasticsearch.schema import Schema

_UNSEARCHED, _SEARCHED = "_dcproxy_topics", "dcproxy_topics"
_BUSY = (429, 502, 503, 504)
_BULK = "/_bulk?pipeline=_none&timeout=20s&filter_path=items.*.status,items.*.error"
_STAMP = re.compile(rb'"%b[0-9a-f]{12}"' % STAMP_PREFIX.encode())
_BULK_BYTES = 5 << 20
_LINES = {"Content-Type": "application/x-ndjson"}
Tagged = list[tuple[Stored, list[str]]]


class ElasticsearchWriter(TagWriter):
    """Indexes each document's own bytes again with the field added, at the same version."""

    name = "elasticsearch"
    usual_fields = (_UNSEARCHED, _SEARCHED)
    _bulk_size = 20
    """How many documents to write at once. It follows their size."""

    @property
    def _index(self) -> str:
        return quote(self.target.index, safe=",*")

    @cached_property
    def _schemas(self) -> dict[str, Schema]:
        """An alias or a pattern stands for several indices."""
        found = self.server("GET", f"/{self._index}?flat_settings=true&include_defaults=true")
        if not found:
            raise BackendError(f"no index matches {self.target.index}")
        if not all(isinstance(each, dict) and "mappings" in each for each in found.values()):
            raise BackendError("the answer has no mappings; is this Elasticsearch or OpenSearch?")
        return msgspec.convert(found, dict[str, Schema])

    @cached_property
    def _updated(self) -> set[str]:
        """The indices whose documents cannot be indexed again as they are."""
        return {name for name, schema in self._schemas.items() if schema.why_update()}

    def check(self, warn: Callable[[str], None]) -> list[Setup]:
        field, setups = self.target.field, []
        for name, schema in self._schemas.items():
            if schema.mappings.get("_source", {}).get("enabled") is False:
                raise BackendError(f"{name} keeps no _source, so its documents cannot be updated")
            if block := schema.write_block():
                raise BackendError(f"{name} is blocked for writing by its setting {block}")
            for risk, reason in schema.risks():
                self.refuse(risk, f"{name} {reason}")
            if schema.definition(field) is None:
                mapping = {"properties": {field: {"type": "keyword"}}}
                add = partial(self.server.send, "PUT", f"/{quote(name)}/_mapping", json=mapping)
                setups.append(Setup(f"{field} as a keyword field of {name}", add))
            elif not schema.holds_tags(field):
                raise BackendError(
                    f"{name} maps {field} as {schema.definition(field)}, but tags need an indexed keyword "
                    "with doc values; set tags.field to a new name"
                )
        return setups

    def searched(self, field: str) -> str:
        if not (name := next((name for name, each in self._schemas.items() if each.searches(field)), "")):
            return ""
        cure = (
            "take it out of index.query.default_field, and out of any copy_to"
            if field.startswith("_")
            else f"leave tags.field unset or set it to _{field}, and run `dcproxy tag`"
        )
        return f"a search of {name} that names no fields also searches {field}; {cure}"

    def manual_refresh(self) -> str:
        intervals = (each.seconds("refresh_interval", 1) for each in self._schemas.values())
        if all(0 <= each <= LONGEST_OWN_REFRESH for each in intervals):
            return ""
        return self.server.curl("POST", f"/{self._index}/_refresh")

    def refresh(self) -> None:
        self.server.send("POST", f"/{self._index}/_refresh")

    def marks(self) -> Marks:
        """Each shard numbers its writes. The backend answers from its cache while a shard is unchanged."""
        if not (shards := self._shards()):
            return {}
        newest = {"size": 100, "sort": {"_seq_no": "desc"}, "_source": False, "track_total_hits": False}
        lines: list[Any] = []
        for index, preference in shards.values():
            lines += {"index": index, "preference": preference, "request_cache": True}, newest
        body = msgspec.json.Encoder().encode_lines(lines)
        pages = self.server("POST", "/_msearch", data=body, headers=_LINES)["responses"]
        return {
            shard: mark_of([hit["sort"][0] for hit in complete_hits(page)])
            for shard, page in zip(shards, pages, strict=True)
        }

    def _shards(self) -> dict[str, tuple[str, str]]:
        """Each shard's index and search preference, by a name that is new if the index is made anew.

        There are none if the backend hides its shards, or a search pipeline might hide documents.
        """
        shards = {}
        for name, schema in self._schemas.items():
            if not (count := schema.setting("number_of_shards")) or schema.has_pipeline("search.default"):
                return {}
            for number in range(int(count)):
                shards[f"{schema.setting('uuid')} {number}"] = name, f"_shards:{number}"
        return shards

    def read(self, scan: Scan) -> Generator[Batch, None, None]:
        stamped, before = {"term": {self.target.field: scan.stamp}}, 0
        parts: list[tuple[str, dict[str, Any], dict[str, str]]] = []
        for shard, (index, preference) in self._shards().items() if scan.changes else ():
            if shard in scan.changes:
                written = {"range": {"_seq_no": {"gte": scan.changes[shard]}}}
                parts.append((quote(index), {"must": [stamped, written]}, {"preference": preference}))
        parts.append((self._index, {} if scan.recheck else {"must_not": [stamped]}, {}))
        for index, clauses, parameters in parts:
            search = {
                "query": {"bool": {"filter": matching(scan.query), **clauses}},
                "size": scan.size,
                "_source": [*self.target.text_paths, self.target.field],
                "seq_no_primary_term": True,
                **({"slice": {"id": scan.slice, "max": scan.slices}} if scan.slices > 1 else {}),
            }
            total = 0
            for hits, total in self._unpiped(index, search, parameters):
                yield Batch(list(map(_stored, hits)), before + total)
            before += total

    def _unpiped(
        self, index: str, search: dict[str, Any], parameters: dict[str, str]
    ) -> Iterator[tuple[list[dict[str, Any]], int]]:
        """A scroll without the index's default search pipeline, which may hide or change documents."""
        try:
            with closing(scroll(self.server, index, search, search_pipeline="_none", **parameters)) as pages:
                yield from pages
        except Refused as refusal:
            if "search_pipeline" not in str(refusal):  # Only OpenSearch knows the parameter.
                raise
            yield from scroll(self.server, index, search, **parameters)

    def write(self, tagged: Tagged) -> Written:
        written = Written()
        while tagged and not written.busy:
            part, tagged = tagged[: self._bulk_size], tagged[self._bulk_size :]
            self._write_part(part, written)
        written.again += [document for document, _ in tagged]
        return written

    def _write_part(self, tagged: Tagged, written: Written) -> None:
        fresh = self._fetch(tagged, written)
        sent = [document for document, _ in fresh]
        if not (body := b"".join(lines for _, lines in fresh)):
            return
        self._bulk_size = max(_BULK_BYTES * len(sent) // len(body), 1)
        # It is never sent again as it is: by then the backend may have forgotten a deletion.
        if (reply := self._send(_BULK, sent, written, data=body, headers=_LINES)) is None:
            return
        results = [result for item in read_json(reply, dict[str, Any])["items"] for result in item.values()]
        for document, result in zip(sent, results, strict=True):
            status, reason = result["status"], f"{result.get('error', {}).get('reason')!s:.300}"
            if status < 300:
                written.count += 1
            elif "blocked by" in reason:
                raise BackendError(f"the index is blocked for writing: {reason}")
            elif status in (404, 409, *_BUSY):
                written.again.append(document)
                written.busy |= status in _BUSY
            else:
                written.failures.append(f"{document.id!r:.100}: {reason}")

    def _fetch(self, tagged: Tagged, written: Written) -> list[tuple[Stored, bytes]]:
        """The lines of a bulk request for each document that is as it was read. `written` gets the others.

        Unlike a search, `_mget` sees writes that are not yet refreshed.
        """
        documents = [document for document, _ in tagged]
        asked = {"docs": [document.handle[0] for document in documents]}
        if (reply := self._send("/_mget", documents, written, json=asked)) is None:
            return []
        try:
            answers = _members_of_each(reply)
        except ValueError:  # The backend stores JSON as it was sent, even with comments.
            if half := len(tagged) // 2:
                return self._fetch(tagged[:half], written) + self._fetch(tagged[half:], written)
            written.failures.append(f"{tagged[0][0].id!r:.100}: its _source is not strict JSON")
            return []
        fresh = []
        for (document, tags), found in zip(tagged, answers, strict=True):
            if "error" in found:
                reason = read_json(found["error"], dict[str, Any]).get("reason")
                written.failures.append(f"{document.id!r:.100}: {reason!s:.300}")
            elif found["found"] != b"true":
                continue
            elif _condition(found) == document.handle[1]:
                fresh.append((document, self._lines(document, found, tags)))
            else:
                written.again.append(_stored(read_json(object_of(found), dict[str, Any])))
        return fresh

    def _send(self, path: str, documents: list[Stored], written: Written, **content: Any) -> bytes | None:
        """None if the backend is busy. The documents then wait in `written` for another attempt."""
        try:
            return self.server.send("POST", path, **content)
        except Refused as refusal:
            if refusal.status not in _BUSY:
                raise
            written.again, written.busy = written.again + documents, True
            return None

    def _lines(self, document: Stored, found: dict[str, bytes], tags: list[str]) -> bytes:
        (address, condition), field, source = document.handle, self.target.field, found["_source"]
        if not (schema := self._schemas.get(address["_index"])):
            raise BackendError(f"{address['_index']} has joined {self.target.index} meanwhile; run again")
        # Tags under the name that is searched give way to those under the name that is not.
        older = _SEARCHED if field == _UNSEARCHED else field
        stored = {name: value for name in {field, older} if (value := _value(source, name)) is not None}
        dropped = [name for name, value in stored.items() if name == field or _STAMP.search(value)]
        if address["_index"] in self._updated:
            changes = {"doc": {**dict.fromkeys(dropped), field: tags}}
            return b"%b\n%b\n" % (encode({"update": address | condition}), encode(changes))
        for name in dropped:
            source = without_member(source, name)
        source = add_member(source, field, encode(tags)).replace(b"\n", b" ")
        if not schema.backs_data_stream:  # Those take no versions, neither ours nor the application's.
            condition = {"version": int(found["_version"]), "version_type": "external_gte"}
        return b"%b\n%b\n" % (encode({"index": address | condition}), source)


class OpenSearchWriter(ElasticsearchWriter):
    """Another name for `elasticsearch`."""

    name = "opensearch"


def _stored(hit: dict[str, Any]) -> Stored:
    address = {"_index": hit["_index"], "_id": hit["_id"]}
    if "_routing" in hit:
        address["routing"] = hit["_routing"]
    return Stored(hit["_id"], hit.get("_source", {}), (address, _condition(hit)))


def _condition(hit: Mapping[str, Any]) -> dict[str, int]:
    return {"if_seq_no": int(hit["_seq_no"]), "if_primary_term": int(hit["_primary_term"])}


def _members_of_each(answer: bytes) -> list[dict[str, bytes]]:
    """The documents of a multi-get, with each member's own bytes."""
    try:
        documents = msgspec.json.decode(answer, type=dict[str, list[dict[str, msgspec.Raw]]])["docs"]
    except ValueError:  # The slower way copes with a lone surrogate.
        return list(map(members, items(value_at(answer, ("docs",)) or b"")))
    return [{name: bytes(value) for name, value in each.items()} for each in documents]


def _value(source: bytes, name: str) -> bytes | None:
    return value_at(source, (name,)) if b'"%b"' % name.encode() in source else None
