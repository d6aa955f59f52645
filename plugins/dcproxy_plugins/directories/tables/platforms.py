"""The exports of shop platforms. Each is known by its header, and is read by its platform's own rules."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import Placed
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.tables.column_names import CATEGORY, PATH, PRESTASHOP, SHOPIFY_HANDLE
from dcproxy_plugins.directories.tables.table import Table

WOOCOMMERCE_TYPE_COLUMN = "typ[ei]?|tip(?:o|us)?|tyyppi|rodzaj|tur|тип"
WOOCOMMERCE_TYPE = re.compile(r"(simple|variable|variation|grouped|external)\b", re.I)
SHOPIFY_CATEGORIES = (
    "productcategory",
    "standard(?:ized)?producttype",
    "(?:custom)?(?:product)?type",
    "googleshoppinggoogleproductcategory",
)
NO_NAME = re.compile(r"\d+|uncategorized", re.I)


class _Platform(NamedTuple):
    """Its name, and the options that read its export."""

    name: str
    path: tuple[str, ...]
    separator: str | None = None
    list_separator: str | None = None
    lists: str | None = None


def by_platform_rules(table: Table) -> Table | None:
    """The table with its platform's options, where the user has given no others. None if it is no export."""
    tests = () if table.header.like(PATH) else (_prestashop, _magento, _woocommerce, _shopify, _merchant)
    platform = next(filter(None, (test(table) for test in tests)), None)
    if not platform or table.options.path not in ((), platform.path):
        return None
    table.source.report(f"{table.name}: is an export of {platform.name}")
    rules = {key: getattr(table.options, key) or getattr(platform, key) for key in platform._fields[1:]}
    read = (lambda: _escape_magento(table, platform.path[0])) if platform.name == "Magento" else table.rows
    return Table(table.name, read, table.options.model_copy(update=rules), table.source, table.names)


def _filled(table: Table, column: str) -> list[str]:
    return list(filter(None, table.texts(column)))


def _prestashop(table: Table) -> _Platform | None:
    """The header shows the mark between categories, as in `Categories (x,y,z...)`. The usual one is `,`."""
    if not (found := table.header.like(PRESTASHOP)[:1]):
        return None
    text = "".join(cells := _filled(table, found[0]))
    if share(re.fullmatch(r"[\d\s,;|.]+", cell) for cell in cells) > 0.5:
        raise InputError(
            f"{table.name}: {found[0]!r} holds ids, such as {cells[0]!r}; export the categories' names"
        )
    marks = (mark for mark in re.findall("[,;|]", found[0]) if mark in text)
    return _Platform("PrestaShop", found, ">" if " > " in text else "/", next(marks, ","))


def _magento(table: Table) -> _Platform | None:
    """`Root/A/B,Root/C`, with `\\/` for a slash in a name. The root shows if a shop chose another mark."""
    if not (table.header.like("sku") and (found := table.header.like("categories")[:1])):
        return None
    text = "\n".join(cells := _filled(table, found[0]))
    marked = table.header.like("producttype|attributesetcode|storeviewcode")
    if not (marked or "default category" in text.lower()) or "/" not in text or " > " in text:
        return None
    mark = re.search(rf"([,|;])\s*{re.escape(re.split('[/,|;]', cells[0])[0])}/", "\0".join(cells))
    return _Platform("Magento", found, "/", mark[1] if mark else ",")


def _escape_magento(table: Table, column: str) -> Iterator[Placed]:
    """Magento joins paths with a bare comma and escapes none, so one before a space or digit is in a name."""
    for place, row in table.rows():
        if isinstance(text := row.get(column), str):
            root = re.escape(re.split("[/,]", text)[0])
            row = {**row, column: re.sub(rf"(?<!\\),(?=[\s\d])(?!\s*{root}(/|,|$))", r"\\,", text)}
        yield place, row


def _woocommerce(table: Table) -> _Platform | None:
    """`A > B, C`, with `\\,` for a comma in a name. The header is translated, but the types are not."""
    found, kinds = table.header.like(CATEGORY), table.header.like(WOOCOMMERCE_TYPE_COLUMN)
    if not (found and kinds) or share(map(WOOCOMMERCE_TYPE.match, _filled(table, kinds[0]))) <= 0.5:
        return None
    is_api = not _filled(table, found[0])  # It gives a list of objects, which has no text.
    return _Platform("WooCommerce", found[:1], ">", "none" if is_api else ",", "categories")


def _shopify(table: Table) -> _Platform | None:
    """A product has one category of Shopify's taxonomy, one type of the shop's own, and one of Google's."""
    found = table.header.like(*SHOPIFY_CATEGORIES) if table.header.like(SHOPIFY_HANDLE) else ()
    return _Platform("Shopify", column, ">", "none") if (column := _best_filled(table, found)) else None


def _merchant(table: Table) -> _Platform | None:
    """The shop's own `product_type` comes before Google's category, which may be a number."""
    found = table.header.like("producttype", "googleproductcategory")
    column = _best_filled(table, found) if len(found) > 1 else ()
    return _Platform("Google Merchant Center", column) if column else None


def _best_filled(table: Table, columns: Sequence[str]) -> tuple[str, ...]:
    """The first with half as many names as the fullest, if the table has titles and no plain `category`."""
    if not table.header.like("title") or table.header.like(CATEGORY):
        return ()
    counts = {name: sum(not NO_NAME.fullmatch(text) for text in _filled(table, name)) for name in columns}
    return tuple(name for name, count in counts.items() if 2 * count >= max(counts.values()))[:1]
