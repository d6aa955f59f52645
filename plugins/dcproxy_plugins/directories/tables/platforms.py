"""The exports of shop platforms. Each is known by its header, and is read by its platform's own rules."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import Row, cell_text
from dcproxy_plugins.directories.tables.column_names import CATEGORY, PRESTASHOP_CATEGORIES
from dcproxy_plugins.directories.tables.columns import Header

WOOCOMMERCE_TYPE = re.compile(r"(simple|variable|variation|grouped|external)\b", re.I)
SHOPIFY_CATEGORIES = (
    "productcategory",
    "standard(?:ized)?producttype",
    "(?:custom)?(?:product)?type",
    "googleshoppinggoogleproductcategory",
)
NO_NAME = re.compile(r"\d+|uncategorized", re.I)

Values = Callable[[str], list[str]]
"""The filled cells of a column, in the first rows."""


@dataclass(frozen=True)
class Platform:
    name: str
    column: str
    separator: str | None
    list_separator: str | None
    escape: Callable[[str], str] = str
    """Adds the escapes that the platform leaves out."""
    lists: str | None = None


def platform_of(header: Header, sample: Sequence[Row], place: str) -> Platform | None:
    def values(column: str) -> list[str]:
        return [text for row in sample if (text := cell_text(row.get(column)))]

    if found := header.like(PRESTASHOP_CATEGORIES):
        return _prestashop(found[0], values(found[0]), place)
    tests = (_magento, _woocommerce, _shopify, _merchant)
    return next(filter(None, (test(header, values) for test in tests)), None)


def _prestashop(column: str, cells: list[str], place: str) -> Platform:
    """The header shows the mark between categories, as in `Categories (x,y,z...)`. The usual one is `,`."""
    if 2 * sum(not re.search(r"[^\d\s,;|.]", text) for text in cells) > len(cells):
        raise InputError(f"{place}: {column!r} holds ids, such as {cells[0]!r}; export the categories' names")
    text = "".join(cells)
    marks = (mark for mark in re.findall("[,;|]", column) if mark in text)
    return Platform("PrestaShop", column, ">" if " > " in text else "/", next(marks, ","))


def _magento(header: Header, values: Values) -> Platform | None:
    """`Root/A/B,Root/C`, with `\\/` for a slash in a name."""
    if not (header.like("sku") and (found := header.like("categories"))):
        return None
    text = "\n".join(cells := values(found[0]))
    marked = header.like("producttype|attributesetcode|storeviewcode") or "default category" in text.lower()
    if not marked or "/" not in text or " > " in text:
        return None
    return Platform("Magento", found[0], "/", _magento_mark(cells), _escape_magento)


def _woocommerce(header: Header, values: Values) -> Platform | None:
    """`A > B, C`, with `\\,` for a comma in a name. The header is translated, but the types are not."""
    found, kinds = header.like(CATEGORY), header.like("typ[ei]?|tip(?:o|us)?|tyyppi|rodzaj|tur|тип")
    types = values(kinds[0]) if found and kinds else []
    if 2 * sum(bool(WOOCOMMERCE_TYPE.match(text)) for text in types) <= len(types):
        return None
    is_api = not values(found[0])  # It gives a list of objects, which has no text.
    return Platform("WooCommerce", found[0], ">", "none" if is_api else ",", lists="categories")


def _shopify(header: Header, values: Values) -> Platform | None:
    """A product has one category of Shopify's taxonomy, one type of the shop's own, and one of Google's."""
    found = [column for pattern in SHOPIFY_CATEGORIES for column in header.like(pattern)]
    if not (found and header.like("(?:url)?handle") and header.like("title")) or header.like(CATEGORY):
        return None
    return Platform("Shopify", _best_filled(found, values), ">", "none")


def _merchant(header: Header, values: Values) -> Platform | None:
    """The shop's own `product_type` comes before Google's category, which may be a number."""
    found = [*header.like("producttype"), *header.like("googleproductcategory")]
    if len(found) < 2 or not header.like("title") or header.like(CATEGORY):
        return None
    return Platform("Google Merchant Center", _best_filled(found, values), None, None)


def _best_filled(columns: Sequence[str], values: Values) -> str:
    """The first column that has at least half as many names as the fullest."""
    counts = [sum(not NO_NAME.fullmatch(text) for text in values(column)) for column in columns]
    return next(column for column, count in zip(columns, counts, strict=True) if 2 * count >= max(counts))


def _magento_mark(cells: Sequence[str]) -> str:
    """The comma, unless the shop chose another mark. Each path starts with the root, which shows it."""
    root = re.escape(re.split("[/,|;]", cells[0])[0])
    marks = (re.search(rf"([,|;])\s*{root}/", text) for text in cells)
    return next((found[1] for found in marks if found), ",")


def _escape_magento(text: str) -> str:
    """Magento joins paths with a bare comma and escapes none, so one before a space or digit is in a name."""
    root = re.escape(re.split("[/,]", text)[0])
    return re.sub(rf"(?<!\\),(?=[\s\d])(?!\s*{root}(/|,|$))", r"\\,", text)
