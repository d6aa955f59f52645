"""The ODP (DMOZ) RDF dumps.

Real dumps are not well-formed XML: they hold invalid UTF-8, control characters, bare ampersands and raw
tags. So each record is cut out at its opening tag and read alone, and a defect costs one record at most.
"""

import io
import re
from collections.abc import Iterator

from dcproxy.contracts.directory import (
    Attribution,
    Category,
    Listing,
    Match,
    Record,
    Skipped,
    Source,
    SourceFile,
)
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import plain_text
from dcproxy_plugins.directories.cells import unescaped
from dcproxy_plugins.directories.odp_paths import WebDirectory, odp_path

ATTRIBUTION = Attribution("Categories from DMOZ, the Open Directory Project (CC BY 3.0)")
MAX_RECORD_CHARACTERS = 1 << 24

NAMESPACE = re.compile(r"""<RDF\b[^>]*["']https?://(dmoz\.org|directory\.mozilla\.org|curlie\.org)/rdf""")
START = re.compile(r"<(?=(?:Topic|ExternalPage|Alias)\s|/RDF\s*>)")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
NAME = re.compile(r"""\w+\s+(?:r:)?(?:id|about)\s*=\s*(["'])(.*?)\1\s*/?>""")
CHILD = re.compile(r"""<narrow\d?\s+r:resource\s*=\s*(["'])([^<\n]*?)\1""")


class Odp(WebDirectory):
    """An ODP (DMOZ) dump: content.rdf.u8, structure.rdf.u8 or both.

    Invalid UTF-8, control characters, bare `&` and raw tags cost at most the record that holds them. `Top/`
    is dropped and `_` reads as a space. Alphabet bars go, so `Bands/A/ABBA` is `Bands > ABBA`, except under
    a short list of categories where a letter is a name, as in `Programming/Languages/C`.
    """

    name = "odp"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        is_xml = file.head.lstrip().startswith("<")
        return Match.CERTAIN if is_xml and NAMESPACE.search(file.head) else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        yield ATTRIBUTION
        for file in source.files():
            topic = None
            for element in _elements(file):
                if element.startswith("Topic"):
                    topic = _name(element)
                    yield from _categories(element, topic)
                elif element.startswith("ExternalPage"):
                    yield _listing(element, topic)


def _elements(file: SourceFile) -> Iterator[str]:
    """The text of each record, from just after its `<` up to the next record."""
    if "<!ENTITY" in file.head.partition("<RDF")[0]:
        raise InputError(f"{file.name}: declares XML entities, which could expand without limit")
    rest = ""
    with file.open() as stream:
        text = io.TextIOWrapper(stream, "utf-8", "replace")
        while piece := text.read(1 << 20):
            *whole, rest = START.split(rest + CONTROL.sub("", piece))
            yield from whole
            if len(rest) > MAX_RECORD_CHARACTERS:
                raise InputError(f"{file.name}: a record is at most {MAX_RECORD_CHARACTERS:,} characters")
    if not rest.startswith("/RDF"):
        raise InputError(f"{file.name}: the dump is truncated or not UTF-8: it does not end with </RDF>")


def _categories(element: str, topic: str | None) -> Iterator[Record]:
    if topic is None:
        yield Skipped("damaged categories")
        return
    yield Category(odp_path(topic), plain_text(_field(element, "d:Description")))
    for _, child in CHILD.findall(element):
        if "\ufffd" not in child:
            yield Category(odp_path(unescaped(child)))


def _listing(element: str, topic_before: str | None) -> Record:
    """Early dumps name no topic in a page: its category is the one before it."""
    topic = _field(element, "topic") or topic_before
    if topic is None or "\ufffd" in topic or "</ExternalPage>" not in element:
        return Skipped("damaged listings")
    title, description = (plain_text(_field(element, tag)) for tag in ("d:Title", "d:Description"))
    return Listing(odp_path(topic), title, description, _name(element) or "")


def _name(element: str) -> str | None:
    found = NAME.match(element)
    return unescaped(found[2]) if found and "\ufffd" not in found[2] else None


def _field(element: str, tag: str) -> str:
    text, closed, _ = element.partition(f"<{tag}>")[2].partition(f"</{tag}>")
    return unescaped(text if closed else text.partition("<")[0])
