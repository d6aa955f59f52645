"""JSON files: a list of listings or paths, or a tree of categories."""

from collections.abc import Iterator
from typing import Any

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Match, Record, Skipped, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import checked_path
from dcproxy_plugins.directories.cells import cell_text, unescaped
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.tables.column_names import column_key
from dcproxy_plugins.directories.tables.columns import Header
from dcproxy_plugins.directories.tables.json_text import flattened, json_values
from dcproxy_plugins.directories.tables.source import TableSource

SURE_CHILDREN = ("children", "subcategories", "childrendata")
CHILDREN = (*SURE_CHILDREN, "categories")
NAMES = ("name", "title", "label", "category", "text")
WORDS = ("description", "words", "keywords", "synonyms")
WRAPPERS = ("data", "items", "results", "hits", "response", "docs", "categories", "taxonomy", "paths")
MAX_WRAPPERS = 4


class JsonFile(TableSource):
    """A JSON list of listings or of paths, or a tree of categories with `name` and `children`.

    A list may be wrapped, as in `{"products": [...]}`, and a tree may be `{"A": {"B": ["C"]}}`. Nested keys
    are named like `category.name`.
    """

    name = "json"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        if file.head.lstrip().startswith(("{", "[{", '["', "[[", "[\n", "[ ")):
            return Match.LIKELY
        return Match.POSSIBLE if file.suffix in (".json", ".jsonl", ".ndjson") else Match.NONE

    def tables(self, file: SourceFile, source: Source) -> Iterator[Iterator[Record]]:
        values = json_values("".join(file.lines()), file.name)
        content = self._unwrapped(values[0] if len(values) == 1 else values, file.name)
        if self.unlabelled:
            yield self._table(_as_documents(content), file.name, source)
        elif isinstance(content, dict):
            yield _mapping(content, (), file.name, source)
        elif not isinstance(content, list):
            raise InputError(f"{file.name}: must hold a list or an object")
        elif (linked := _with_parents(content)) is not None:
            yield self._table(linked, file.name, source)
        elif not self.options.path and any(map(_is_branch, content)):
            yield _tree(content, (), file.name, source)
        else:
            yield self._table(content, file.name, source)

    def _unwrapped(self, value: Any, name: str) -> Any:
        """The list inside `{"total": 2, "products": [...]}` and its like."""
        for _ in range(MAX_WRAPPERS):
            if not isinstance(value, dict):
                break
            lists = [key for key, inner in value.items() if _holds_objects(inner)]
            wrappers = [
                key for key, inner in value.items() if key in WRAPPERS and isinstance(inner, list | dict)
            ]
            if _first(value, NAMES) and _first(value, SURE_CHILDREN):
                is_root = cell_text(_first(value, NAMES)).lower() in ("root", "top", "all")
                return _first(value, SURE_CHILDREN) if is_root else [value]
            if len(lists) == 1 or len(wrappers) == 1:
                value = value[(lists if len(lists) == 1 else wrappers)[0]]
            elif lists:
                raise InputError(f"{name}: has several lists ({', '.join(lists)[:200]}); save one on its own")
            elif all(isinstance(inner, dict) and self._known(inner) >= 2 for inner in value.values()):
                return list(value.values())
            elif all(isinstance(inner, dict) and _names_itself(inner) for inner in value.values()):
                return [{"code": key} | inner for key, inner in value.items()]
            else:
                return [value] if self._known(value) else value
        return value

    def _known(self, keys: dict[str, Any]) -> int:
        header = Header(keys, self.options)
        return header.known_in_documents() if self.unlabelled else header.known(by_codes=False)

    def _table(self, items: list[Any], name: str, source: Source) -> Iterator[Record]:
        objects = (flattened(item) if isinstance(item, dict) else {"path": item} for item in items)
        rows = [(f"{name}: item {number}{_id_note(row)}", row) for number, row in enumerate(objects, 1)]
        return self.records(name, lambda: rows, source)


def _as_documents(content: Any) -> list[Any]:
    """A list of objects or texts, or an object that holds those by their ids."""
    items = list(content.values()) if isinstance(content, dict) else content
    items = items if isinstance(items, list) else [items]
    return [item if isinstance(item, dict) else {"text": item} for item in items]


def _first(node: dict[str, Any], keys: tuple[str, ...]) -> Any:
    values = {column_key(key): value for key, value in node.items()}
    return next((values[key] for key in keys if values.get(key)), None)


def _id_note(item: dict[str, Any]) -> str:
    return f" (id {key[:80]})" if (key := cell_text(item.get("id"))) else ""


def _names_itself(node: dict[str, Any]) -> bool:
    return isinstance(_first(node, NAMES[:3]), str) and not _first(node, CHILDREN)


def _with_parents(items: list[Any]) -> list[Any] | None:
    """The items of a flat list whose `children` only refer to other items, each with its path or parent."""
    if not all(isinstance(item, dict) and "id" in item and "full_name" not in item for item in items):
        return None
    has_paths = share(_holds_objects(item.get("path")) for item in items) > 0.5
    if has_paths and not any(_is_branch(child) for item in items for child in _children(item)):
        return items
    parents = {
        cell_text(child.get("id") if isinstance(child, dict) else child): item["id"]
        for item in items
        for child in _children(item)
    }
    if 2 * len(parents.keys() & {cell_text(item["id"]) for item in items}) <= len(parents):
        return None
    if all(isinstance(item.get("path"), list) for item in items):
        return items
    rows = ({"id": item["id"], "name": _first(item, NAMES), "words": _words(item)} for item in items)
    return [row | {"parent": parents.get(cell_text(row["id"]))} for row in rows]


def _children(node: dict[str, Any]) -> list[Any]:
    return children if isinstance(children := _first(node, SURE_CHILDREN), list) else []


def _words(node: dict[str, Any]) -> str:
    return cell_text([cell_text(_first(node, (key,))) for key in WORDS])


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _is_branch(node: Any) -> bool:
    """A listing also has `categories`, but those have no children of their own."""
    if not isinstance(node, dict):
        return False
    inner = _first(node, ("categories",))
    below = [each for each in inner if isinstance(each, dict)] if isinstance(inner, list) else []
    return bool(_children(node)) or any(_first(each, CHILDREN) for each in below)


def _tree(nodes: Any, above: CategoryPath, place: str, source: Source) -> Iterator[Record]:
    """`[{"name": "A", "children": [...]}]`. A node with a `full_name` states its whole path."""
    for node in nodes if isinstance(nodes, list) else [nodes]:
        entry = node if isinstance(node, dict) else {"name": node}
        name, whole = cell_text(_first(entry, NAMES)), cell_text(_first(entry, ("fullname",)))
        path = checked_path(whole.split(" > ") if whole else (*above, unescaped(name)), place)
        if name:
            yield Category(path, _words(entry))
        else:
            parent = " > ".join(above) or "the root"
            fault = f"{place}: a category{_id_note(entry)} under {parent} has no `name`"
            if not any(column_key(key) in NAMES for key in entry):
                raise InputError(f"{fault}, only {', '.join(entry)[:200] or 'no keys'}")
            source.report(f"Warning: {fault}; any below it move up")
            yield Skipped("categories without a name")
        yield from _tree(_first(entry, CHILDREN) or [], path, place, source)


def _mapping(nodes: Any, above: CategoryPath, place: str, source: Source) -> Iterator[Record]:
    """`{"A": {"B": ["C", "D"], "E": "typical words"}}`."""
    if isinstance(nodes, list):
        yield from _tree(nodes, above, place, source)
    elif isinstance(nodes, dict):
        if len(nodes) > 1 and all(name.isdigit() and _holds_objects(each) for name, each in nodes.items()):
            raise InputError(
                f"{place}: has several lists under numbers ({', '.join(nodes)[:200]}), which may be levels "
                "or pages and not names; save their records as one list"
            )
        for name, below in nodes.items():
            if not cell_text(name) or isinstance(below, int | float):
                raise InputError(
                    f"{place}: is not a list of listings or a tree of names: see the key {name!r}"
                )
            path = checked_path((*above, *cell_text(name).split(" > ")), place)
            yield Category(path, cell_text(below) if isinstance(below, str) else "")
            yield from _mapping(below, path, place, source)
