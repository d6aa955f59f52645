"""Product feeds, other RSS or Atom feeds, and the exports of WordPress and Blogger."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import (
    Category,
    DirectorySource,
    Listing,
    Match,
    Record,
    Skipped,
    Source,
    SourceFile,
)
from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import Placed, html_lines, name_text
from dcproxy_plugins.directories.hierarchy import Hierarchy
from dcproxy_plugins.directories.tables.columns import ColumnOptions
from dcproxy_plugins.directories.tables.source import TableSource

ROOT = re.compile(r"\s*(<!--.*?-->\s*|<[?!][^>]*>\s*)*+<(rss|feed)[\s>]", re.S)
BODY = "{http://purl.org/rss/1.0/modules/content/}encoded"
CATEGORY_TAXONOMY = re.compile(r"(.*[-_])?cat(egor\w+|s)?")
SHORTCODE = re.compile(
    r"\[/[\w-]+\]|\[[\w-]+\s[^\[\]=]*=[^\[\]]*\]|\[[a-z]+_\w+\]|\[(?:gallery|embed|caption)\]"
)


class FeedOptions(ColumnOptions):
    lists: Literal["levels", "categories"] | None = "categories"
    """Whether an element that is repeated gives one path or several categories."""


class Feed(TableSource):
    """A Google Merchant feed, or any RSS or Atom feed, such as Blogger's export.

    A product's category is its `product_type` or, where that is mostly empty, `google_product_category`.
    """

    name = "feed"
    options_model = FeedOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.CERTAIN if ROOT.match(file.head) else Match.NONE

    def tables(self, file: SourceFile, source: Source) -> Iterator[Iterator[Record]]:
        yield self.records(file.name, partial(_items, file), source)


class WordPress(DirectorySource):
    """A WordPress export: what is published, under the site's tree of categories.

    Tags, attachments, menus, comments, drafts, and private or protected posts are left out. A custom type
    of post counts if it has a category, or a body and a permalink.
    """

    name = "wordpress"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Feed.recognises(file) if "//wordpress.org/export/" in file.head else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            paths = _category_paths(file)
            yield from map(Category, paths.values())
            for item in _elements(file, "item"):
                terms = (
                    _term(each.get("domain"), each.get("nicename")) for each in item.iterfind("category")
                )
                own = dict.fromkeys(paths[term] for term in terms if term in paths)
                text = html_lines(SHORTCODE.sub(" ", item.findtext(BODY) or _text(item, "encoded")))
                if reason := _reason_to_skip(item, bool(own), bool(text)):
                    yield Skipped(reason)
                    continue
                deepest = [path for path in own if not any(other[:-1][: len(path)] == path for other in own)]
                for path in deepest or [()]:
                    yield Listing(path, html_lines(_text(item, "title")), text, _text(item, "link"))

    def read_documents(self, source: Source) -> Iterator[Record]:
        """A post in several categories is one document."""
        last = None
        for record in self.read(source):
            if not isinstance(record, Listing):
                yield record
            elif last != (last := Listing((), record.title, record.description, record.url)):
                yield last


def _reason_to_skip(item: Any, has_category: bool, has_text: bool) -> str | None:
    kind, link = _text(item, "post_type") or "post", _text(item, "link")
    is_shown = has_category or (has_text and "?" not in link and not kind.startswith("wp_"))
    if kind == "attachment" or not (is_shown or kind in ("post", "page")):
        return "attachments, menu items and other parts of the site"
    if _text(item, "status") not in ("", "publish") or _text(item, "post_password"):
        return "posts that are not public"
    return None


def _term(taxonomy: str | None, slug: str | None) -> str:
    return f"{taxonomy}/{slug}" if taxonomy and slug else ""


def _category_paths(file: SourceFile) -> dict[str, CategoryPath]:
    """By `taxonomy/slug`. A taxonomy holds categories, and not tags, if it is called so or if it nests."""
    names: dict[str, str] = {}
    parents = {}
    for each in _elements(file, "{*}category", "{*}term", "item"):
        if each.tag == "item":  # An export of some posts does not declare their categories.
            for used in each.iterfind("category"):
                names.setdefault(_term(used.get("domain"), used.get("nicename")), used.text or "")
        elif each.tag != "category":
            taxonomy = _text(each, "term_taxonomy") or "category"
            term = _term(taxonomy, _text(each, "category_nicename", "term_slug"))
            names[term] = _text(each, "cat_name", "term_name")
            if parent := _text(each, "category_parent", "term_parent"):
                parents[term] = [_term(taxonomy, parent)]
    nested = {term.partition("/")[0] for term, above in parents.items() if above[0] in names}
    categories = {
        term: name_text(name)
        for term, name in names.items()
        if ((taxonomy := term.partition("/")[0]) in nested or CATEGORY_TAXONOMY.fullmatch(taxonomy))
        and not term.endswith("/uncategorized")
    }
    paths = Hierarchy(categories, parents, file.name).paths()
    return {term: paths[term] for term in categories}


def _text(element: Any, *names: str) -> str:
    """That of the first child which has one of these names, in any namespace, and is not empty."""
    texts = ((child.text or "").strip() for name in names for child in element.iterfind(f"{{*}}{name}"))
    return next(filter(None, texts), "")


def _items(file: SourceFile) -> Iterator[Placed]:
    """Each item's elements by name, without their namespace. A whole body replaces its summary."""
    for item in _elements(file, "{*}item", "{*}entry"):
        values: dict[str, list[str]] = defaultdict(list)
        for child in item.iterchildren("{*}*"):
            inside = " ".join(child.itertext()).strip()
            text = inside or child.get("label") or child.get("term") or child.get("href")
            name = "content" if child.tag == BODY else child.tag.rpartition("}")[2]
            name = "kind" if child.get("scheme", "").endswith("#kind") else name
            if text and text not in values[name] and child.get("rel", "alternate") == "alternate":
                values[name].append(text)
        if values["content"]:
            values["description"] = values["summary"] = []
        # Blogger's export has entries for settings, the template, comments and drafts too.
        is_post = all(kind.endswith(("#post", "#page")) or "#" not in kind for kind in values["kind"])
        if is_post and values["control"] != ["yes"]:
            row = {key: texts[0] if len(texts) == 1 else texts for key, texts in values.items() if texts}
            yield f"{file.name}:{item.sourceline}", row


def _elements(file: SourceFile, *tags: str) -> Iterator[Any]:
    """The elements with these tags. An item or entry is emptied when the next one is asked for."""
    from lxml import etree

    with file.open() as stream:
        parsed = etree.iterparse(stream, tag=tags, resolve_entities=False, recover=True)
        with suppress(etree.XMLSyntaxError):
            for _, element in parsed:
                yield element
                if element.tag.endswith(("item", "entry")):
                    element.clear()
    # Blogs use prefixes that they do not declare, which loses nothing. Any other fault may have.
    for fault in parsed.error_log.filter_from_errors():
        if fault.domain_name != "NAMESPACE":
            raise InputError(f"{file.name}: is not valid XML: {fault.message.strip()}, line {fault.line}")
