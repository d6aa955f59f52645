"""The usual names of columns, as patterns that match their `column_key`."""

import unicodedata

CATEGORY = "(?:categor(?:y|ies?|ieen|ias?)|kategori(?:en?|er|at?|ler)?|категори[яи])"
PATH = (
    rf"(?:full|product)?(?:{CATEGORY}|topic|taxonomy)?(?:path|breadcrumbs?|hierarchy|pfad|chemin|ruta)"
    rf"|(?:product)?{CATEGORY}tree|full{CATEGORY}|taxonomy"
)
NAMED_CATEGORY = rf"(?:product|main|primary|top)?{CATEGORY}(?:name)?"
LOOSE_PATHS = (
    NAMED_CATEGORY,
    "googleproductcategory|producttype",
    "topics?|labels?|class|section|subject|department|rubrik|warengruppe",
    "ancestors|pathfromroot",
)
"""Without a path or levels, the first of these that a table has holds the category."""
LEVEL = (
    rf"(?:hierarchical|hierarchy)?{CATEGORY}?(?:level|tier|lvl|l|cat|ebene|niveau|nivel)?"
    rf"(?<=\D)(\d\d?)(?:name|{CATEGORY})?"
)
SUBCATEGORY = rf"((?:sub|unter|under|sous|sotto|pod|под)+){CATEGORY}(\d?)(?:name)?"
RANKS = ("department", f"(?:main|top|parent|haupt|ober){CATEGORY}(?:name)?", f"{CATEGORY}(?:name)?")
TRADE_RANKS = ("segment", "family", "class", "brick|commodity")
_NAME = "titel|titre|titulo|titolo|nome?|nombre|naam|namn|navn|nazwa|nazev|имя|название|наименование"
TEXT = {
    "title": f"(?:product|page|item|site|article)?(?:title|name)|headline|product|{_NAME}",
    "description": "(?:product|short|long|meta)?(?:description|desc)|summary|body(?:html)?|text|content"
    "|snippet|abstract|definition|(?:kurz|breve|korte?|krotki|kratky|краткое)?"
    "(?:beschreibung|beschrijving|beskrivning|beskrivelse|descrizione|p?opis|описание)"
    "|(?:description|descripcion|descricao)(?:courte|corta|curta)?",
    "url": "(?:product|page|site)?(?:url|link)|uri|href|website|permalink",
    "words": "(?:typical|key)?words|synonyms|tags(?:xyz)?",
}
ID = rf"(?:{CATEGORY}|unique|term|entity|class)?id|id{CATEGORY}|code"
PARENT = rf"parent{CATEGORY}?(?:id|code|name|path|idid|s)?|idparent"
PRESTASHOP, SHOPIFY_HANDLE = rf"{CATEGORY}xyz", "(?:url)?handle"

# These hold only in a table whose rows are categories. There they are hints, and the values decide.
SERIAL = "nr|no|number|id|path"
CODE_COLUMN = rf"\w*(?:codes?|codigo|kode|notation)\w{{0,4}}|{SERIAL}"
PARENT_HINT = r"\w*(?:(?<!trans)parent(?!al)|broader)\w*"
DEPTH_HINT = r"\w*(?:level|depth)"
LEVEL_CODE = r"(?:level|tier|lvl|l)(\d\d?)(?:\w*code|id)?"
CODE_RANKS = ("section", "division", "group", "class", "subclass")
CATEGORY_NAME = rf"(?:pref|preferred)?(?:title|name|label)|bezeichnung|libelle|intitule|{_NAME}"
DESCRIPTION_AS_NAME = "description|descripcion|descrizione|text|activity"
CATEGORY_TEXT = rf"{TEXT['description']}|definitions|(?:thisitem)?(?:also)?includes|scopenotes?"


def column_key(name: str) -> str:
    """A column's name without case, accents, spaces and punctuation."""
    name = name.removeprefix("_source.").removeprefix("fields.")
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
