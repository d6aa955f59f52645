"""Product feeds and other RSS or Atom feeds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from dcproxy.contracts.directory import Match, Record, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import Row
from dcproxy_plugins.directories.tables.table import Table, TableSource

ROOT = re.compile(r"\s*(<[?!][^>]*>\s*)*+<(rss|feed)[\s>]")


class Feed(TableSource):
    """A Google Merchant feed, or any RSS or Atom feed whose items have categories.

    A product's category is its `product_type` or, where that is mostly empty, `google_product_category`.
    """

    name = "feed"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.CERTAIN if ROOT.match(file.head) else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        """An element that is repeated gives several categories."""
        options = self.options.model_copy(update={"lists": self.options.lists or "categories"})
        for file in source.files():
            if names := list({key: None for _, item in _items(file) for key in item}):
                yield from Table(file.name, partial(_items, file), options, source).records(names)


def _items(file: SourceFile) -> Iterator[tuple[str, Row]]:
    """Each item's elements by name, without their namespace."""
    from lxml import etree

    try:
        with file.open() as stream:
            for _, item in etree.iterparse(stream, tag=("{*}item", "{*}entry"), resolve_entities=False):
                values: dict[str, list[str]] = defaultdict(list)
                for child in item.iterchildren("{*}*"):
                    inside = " ".join(map(str, child.itertext())).strip()
                    text = inside or child.get("label") or child.get("term") or child.get("href")
                    if text and text not in (known := values[child.tag.rpartition("}")[2]]):
                        known.append(text)
                row = {key: texts[0] if len(texts) == 1 else texts for key, texts in values.items()}
                yield f"{file.name}:{item.sourceline}", row
                item.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{file.name}: is not valid XML: {error.msg}") from None
