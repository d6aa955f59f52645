"""JSON files: a list of listings or paths, or a tree of categories."""

from collections.abc import Iterator
from typing import Any

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, DirectorySource, Match, Record, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import checked_path
from dcproxy_plugins.directories.tables.cells import cell_text
from dcproxy_plugins.directories.tables.columns import ColumnOptions, Header, column_key
from dcproxy_plugins.directories.tables.json_text import flattened, json_values
from dcproxy_plugins.directories.tables.table import Table, describe

CHILDREN = ("children", "subcategories", "childrendata", "categories")
NAMES = ("name", "title", "label", "category", "text")
WORDS = ("description", "words", "keywords", "synonyms")
WRAPPERS = ("data", "items", "results", "hits", "response", "docs", "categories", "taxonomy", "paths")
MAX_WRAPPERS = 4


class JsonFile(DirectorySource):
    """A JSON list of listings or of paths, or a tree of categories with `name` and `children`."""

    name = "json"
    options_model = ColumnOptions
    options: ColumnOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        if file.head.lstrip().startswith(("{", "[{", '["', "[[", "[\n", "[ ")):
            return Match.LIKELY
        return Match.POSSIBLE if file.suffix in (".json", ".jsonl", ".ndjson") else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            values = json_values("".join(file.lines()), file.name)
            content = self._unwrapped(values[0] if len(values) == 1 else values, file.name)
            if isinstance(content, dict):
                yield from _mapping(content, (), file.name)
            elif not isinstance(content, list):
                raise InputError(f"{file.name}: must hold a list or an object")
            elif not self.options.path and any(map(_is_branch, content)):
                yield from _tree(content, (), file.name)
            elif content:
                yield from self._table(content, file.name, source)

    def _unwrapped(self, value: Any, name: str) -> Any:
        """The list inside `{"total": 2, "products": [...]}` and its like."""
        for _ in range(MAX_WRAPPERS):
            if not isinstance(value, dict):
                break
            lists = [key for key, inner in value.items() if _holds_objects(inner)]
            wrappers = [
                key for key, inner in value.items() if key in WRAPPERS and isinstance(inner, list | dict)
            ]
            if _first(value, NAMES) and _first(value, CHILDREN[:3]):
                return _first(value, CHILDREN[:3]) if _is_root(value) else [value]
            if len(lists) == 1 or len(wrappers) == 1:
                value = value[(lists if len(lists) == 1 else wrappers)[0]]
            elif lists:
                raise InputError(f"{name}: has several lists ({', '.join(lists)[:200]}); save one on its own")
            elif all(self._is_listing(inner) for inner in value.values()):
                return list(value.values())
            else:
                return [value] if Header(value, self.options, name).known() else value
        return value

    def _is_listing(self, value: Any) -> bool:
        return isinstance(value, dict) and Header(value, self.options, "").known() >= 2

    def _table(self, items: list[Any], name: str, source: Source) -> Iterator[Record]:
        rows = [
            (f"{name}: item {number}", flattened(item) if isinstance(item, dict) else {"path": item})
            for number, item in enumerate(items, 1)
        ]
        keys = dict.fromkeys(key for _, row in rows for key in row)
        columns = Header(keys, self.options, name).columns()
        source.report(describe(name, columns, keys))
        return Table(name, lambda: iter(rows), self.options, source.report).records(columns)


def _first(node: dict[str, Any], keys: tuple[str, ...]) -> Any:
    values = {column_key(key): value for key, value in node.items()}
    return next((values[key] for key in keys if values.get(key)), None)


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _is_root(node: dict[str, Any]) -> bool:
    return cell_text(_first(node, NAMES)).lower() in ("root", "top", "all")


def _is_branch(node: Any) -> bool:
    """A listing also has `categories`, but those have no children of their own."""
    if not isinstance(node, dict):
        return False
    inner = _first(node, CHILDREN[3:])
    nested = _holds_objects(inner) and any(
        isinstance(each, dict) and _first(each, CHILDREN) for each in inner
    )
    return nested or isinstance(_first(node, CHILDREN[:3]), list)


def _tree(nodes: Any, above: CategoryPath, place: str) -> Iterator[Record]:
    """`[{"name": "A", "children": [...]}]`. A node with a `full_name` states its whole path."""
    for node in nodes if isinstance(nodes, list) else [nodes]:
        entry = node if isinstance(node, dict) else {"name": node}
        name, whole = cell_text(_first(entry, NAMES)), cell_text(_first(entry, ("fullname",)))
        if not name:
            raise InputError(f"{place}: a category under {' > '.join(above) or 'the root'} has no `name`")
        path = checked_path(whole.split(" > ") if whole else (*above, name), place)
        yield Category(path, cell_text([cell_text(_first(entry, (key,))) for key in WORDS]))
        yield from _tree(_first(entry, CHILDREN) or [], path, place)


def _mapping(nodes: Any, above: CategoryPath, place: str) -> Iterator[Record]:
    """`{"A": {"B": ["C", "D"], "E": "typical words"}}`."""
    if isinstance(nodes, list):
        yield from _tree(nodes, above, place)
    elif isinstance(nodes, dict):
        for name, below in nodes.items():
            if not cell_text(name) or isinstance(below, int | float):
                raise InputError(
                    f"{place}: is not a list of listings or a tree of names: see the key {name!r}"
                )
            path = checked_path((*above, *cell_text(name).split(" > ")), place)
            yield Category(path, cell_text(below) if isinstance(below, str) else "")
            yield from _mapping(below, path, place)
