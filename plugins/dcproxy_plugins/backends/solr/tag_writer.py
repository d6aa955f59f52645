"""Tags a Solr core or collection, a shard at a time: a cursor in, atomic updates with `_version_` out."""

import time
from collections.abc import Callable, Generator
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import product
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from dcproxy.contracts.tags import Batch, Marks, Refused, Scan, Setup, Stored, TagWriter, Written, mark_of
from dcproxy.errors import BackendError
from dcproxy_plugins.backends.solr.collection import Collection, Shard, collections_named
from dcproxy_plugins.backends.solr.scan import cursor
from dcproxy_plugins.backends.solr.schema import Schema, holds_tags, unknown_processors

_BAD_REQUEST, _CONFLICT = 400, 409
# For a moment after a field is added, a shard of SolrCloud may still have the old schema.
_SCHEMA_WAITS, _SCHEMA_WAIT_SECONDS = 10, 0.5
_STRING_TYPE = "dcproxy_string"
_COMMIT = "update?softCommit=true&commit=true&wt=json"
Tagged = list[tuple[Stored, list[str]]]


class SolrWriter(TagWriter):
    """Updates each document only if its `_version_` is still the one that was read."""

    name = "solr"

    @cached_property
    def _collections(self) -> list[Collection]:
        context = f"/{self.target.search_options.get('context', '/solr').strip('/')}".rstrip("/")
        return collections_named(self.server, context, self.target.index)

    @property
    def _shards(self) -> list[Shard]:
        return [shard for collection in self._collections for shard in collection.shards]

    def check(self, warn: Callable[[str], None]) -> list[Setup]:
        name, setups = self.target.field, []
        for collection in self._collections:
            self._check_losses(collection)
            schema = collection.schema
            field = schema.definition(name)
            if field and holds_tags(field) and field["type"] in schema.string_types:
                continue
            if name in schema.fields:
                raise BackendError(
                    f"the field {name} must be a multiValued, indexed string with docValues that a search "
                    "returns; set tags.field to a new name"
                )
            if collection.has_uncommitted and not collection.commits_by_itself:
                self.refuse(
                    "uncommitted-writes",
                    f"adding {name} to the schema would publish the uncommitted writes of {collection.name}; "
                    "run `dcproxy tag` after your application's next commit",
                )
            add = partial(self._add_field, collection)
            setups.append(Setup(f"{name} as a field of strings in {collection.name}", add))
        return setups

    def _check_losses(self, collection: Collection) -> None:
        schema, start = collection.schema, f"an update could lose data in {collection.name}:"
        if collection.has_children():
            raise BackendError(f"{collection.name} has nested documents, which an update could part or lose")
        for name, why in schema.at_risk(collection.uses):
            self.refuse(f"field:{name}", f"{start} the field {name} {why}")
        for name in schema.unstored_patterns() if collection.has_unseen_fields else ():
            self.refuse(
                f"field:{name}", f"{start} {name} is not stored, and a shard does not say if it is used"
            )
        if not collection.config:
            self.refuse("update-processors", f"{start} these credentials may not read its update processors")
        if classes := unknown_processors(collection.config):
            self.refuse("update-processors", f"{start} it would pass through {', '.join(classes)}")

    def searched(self, field: str) -> str:
        for collection in self._collections:
            for rule in (schema := collection.schema).copies_of(field):
                named = (name for name in schema.fields if fnmatchcase(name, rule["source"]))
                kept = [name for name in named if name not in (field, rule["dest"]) and name[0] != "_"]
                commands = {
                    "delete-copy-field": {"source": rule["source"], "dest": rule["dest"]},
                    "add-copy-field": [rule | {"source": name} for name in kept],
                }
                return (
                    f"a copyField rule copies {field} into {rule['dest']}, where searches find it. Copy your "
                    f"own fields by name: {self.server.curl('POST', f'{collection.path}/schema', commands)}"
                )
        return ""

    def _add_field(self, collection: Collection) -> None:
        commands: dict[str, Any] = {}
        if not (types := collection.schema.string_types):
            commands["add-field-type"] = {"name": _STRING_TYPE, "class": "solr.StrField"}
        field = commands["add-field"] = {
            "name": self.target.field,
            "type": next(iter(types), _STRING_TYPE),
            **dict.fromkeys(("multiValued", "indexed", "docValues", "stored"), True),
        }
        try:
            collection.call("POST", "schema", {}, json=commands)
        except Refused as refusal:
            # Another slice may have been first, or a collection that shares this schema.
            if not _gets_field(collection, self.target.field):
                raise BackendError(f"{refusal}. Add this field to the schema yourself: {field}") from None
        collection.schema.fields[self.target.field] = field

    def manual_refresh(self) -> str:
        held = [each for each in self._collections if not each.commits_by_itself]
        return "; ".join(self.server.curl("POST", f"{each.path}/{_COMMIT}", []) for each in held)

    def refresh(self) -> None:
        for collection in self._collections:
            self.server("POST", f"{collection.path}/{_COMMIT}", json=[])

    def marks(self) -> Marks:
        """Within a shard, each write has a higher `_version_` than the one before."""
        marks, newest = {}, {"rows": 100, "sort": "_version_ desc", "fl": "_version_"}
        for shard in self._shards:
            documents = shard.collection.select(newest | shard.only)["response"]["docs"]
            marks[shard.key] = mark_of([each.get("_version_", 0) for each in documents])
        return marks

    def read(self, scan: Scan) -> Generator[Batch, None, None]:
        searches, total = [], 0
        for shard in self._shards:
            collection, key = shard.collection, shard.collection.schema.key
            # Solr's own slices need doc values. Without them, each slice reads all and keeps its own.
            sliced = scan.slices == 1 or collection.schema.fields[key].get("docValues")
            filters = self._filters(scan, shard)
            if sliced and scan.slices > 1:
                filters.append(f"{{!hash workers={scan.slices} worker={scan.slice}}}")
            search: dict[str, Any] = {"fq": filters, "partitionKeys": key, **shard.only}
            found = collection.select(search | {"rows": 0})["response"]["numFound"]
            total += found if sliced else found // scan.slices
            searches.append((shard, sliced, search | {"fl": self._wanted(collection), "rows": scan.size}))
        for shard, sliced, search in searches:
            for page in cursor(self.server, shard.collection.handler, shard.collection.schema.key, search):
                documents = (_stored(shard, each) for each in page)
                yield Batch([each for each in documents if sliced or scan.holds(each.id)], total)

    def _filters(self, scan: Scan, shard: Shard) -> list[str]:
        filters = [scan.query or "*:*"]
        # In a dry run the schema may lack the field, and Solr refuses a query on an unknown one.
        if not scan.recheck and shard.collection.schema.definition(self.target.field):
            written = f" -_version_:[{scan.changes[shard.key]} TO *]" if shard.key in scan.changes else ""
            filters.append(f"+*:* -(+{self.target.field}:{scan.stamp}{written})")
        return filters

    def _wanted(self, collection: Collection) -> list[str]:
        schema, routing = collection.schema, [collection.route_field] if collection.route_field else []
        copied = [name for copy, sources in schema.readable_copies().items() for name in (copy, *sources)]
        return [schema.key, "_version_", self.target.field, *self.target.text_paths, *routing, *copied]

    def write(self, tagged: Tagged) -> Written:
        """The batch is read back, because SolrCloud's answer also lists documents that it passed over."""
        shard = tagged[0][0].handle[0]  # A batch is of one shard.
        self._check_copies(shard.collection.schema, [document for document, _ in tagged])
        refused = self._update(shard, tagged)
        tagged = [each for each in tagged if each[0].id not in refused]
        written = self.compare(tagged, self._latest(shard, [document.id for document, _ in tagged]))
        written.failures += [f"{name!r:.100}: {reason}" for name, reason in refused.items()]
        return written

    def _check_copies(self, schema: Schema, documents: list[Stored]) -> None:
        for name, document in product(schema.readable_copies(), documents):
            if name in document.values and schema.lost_from(document.values, name):
                self.refuse(
                    f"field:{name}",
                    f"an update would lose data: the field {name} of {document.id!r:.100} holds a value "
                    "that is not copied from a stored field",
                )

    def _update(self, shard: Shard, tagged: Tagged, waits: int = _SCHEMA_WAITS) -> dict[str, str]:
        """Gives the reason for each document that Solr refuses. It stops at one, so the batch is split."""
        parameters = {"failOnVersionConflicts": "false", **shard.route}
        headers = {"Content-Type": "application/xml; charset=utf-8"}
        try:
            shard.collection.call(
                "POST", "update", parameters, data=self._xml(shard, tagged), headers=headers
            )
        except Refused as refusal:
            if refusal.status not in (_BAD_REQUEST, _CONFLICT):
                raise
            if waits and "undefined field" in str(refusal):
                time.sleep(_SCHEMA_WAIT_SECONDS)
                return self._update(shard, tagged, waits - 1)
            if half := len(tagged) // 2:
                return self._update(shard, tagged[:half], 0) | self._update(shard, tagged[half:], 0)
            if refusal.status == _BAD_REQUEST:  # A conflict is with a deletion, which reading back shows.
                return {tagged[0][0].id: str(refusal)}
        return {}

    def _xml(self, shard: Shard, tagged: Tagged) -> bytes:
        """XML, since with a dynamic field `*` Solr takes JSON's {"set": …} for a child and drops the rest."""
        add, key, route = Element("add"), shard.collection.schema.key, shard.collection.route_field
        for each, tags in tagged:
            document = SubElement(add, "doc")
            SubElement(document, "field", name=key).text = each.id
            SubElement(document, "field", name="_version_").text = str(each.handle[1])
            if route and route != key and route in each.values:
                SubElement(document, "field", name=route).text = str(each.values[route])
            for tag in tags:
                SubElement(document, "field", name=self.target.field, update="set").text = tag
        return tostring(add, "unicode").encode()

    def _latest(self, shard: Shard, ids: list[str]) -> list[Stored]:
        """Unlike a search, `/get` sees writes that are not yet committed."""
        if not ids:
            return []
        escaped = [each.replace("\\", "\\\\").replace(",", "\\,") for each in ids]
        asked = {"ids": escaped, "fl": self._wanted(shard.collection)}
        found = shard.collection.call("POST", "get", shard.only, data=asked)
        return [_stored(shard, each) for each in found["response"]["docs"]]


def _gets_field(collection: Collection, name: str) -> bool:
    """Whether the schema has this field, now or in a moment."""
    for _ in range(_SCHEMA_WAITS):
        if any(each["name"] == name for each in collection.call("GET", "schema/fields", {})["fields"]):
            return True
        time.sleep(_SCHEMA_WAIT_SECONDS)
    return False


def _stored(shard: Shard, document: dict[str, Any]) -> Stored:
    if document.get("_version_", 0) <= 1:
        raise BackendError("Solr gives no _version_, so a concurrent update could be lost")
    return Stored(str(document[shard.collection.schema.key]), document, (shard, document["_version_"]))
