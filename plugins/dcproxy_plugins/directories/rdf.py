"""The statements of an RDF file, in any common syntax."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dcproxy.contracts.directory import SourceFile
from dcproxy.errors import InputError
from dcproxy_plugins.directories.tables.json_text import json_values

XML = re.compile(r"\s*<(\?xml|!|[\w:]+\s+(xmlns|xml:base))")
JSON = re.compile(r"\s*(\{|\[\s*\{)")


class Statement(NamedTuple):
    subject: str
    predicate: str
    value: str
    language: str


def statements(file: SourceFile) -> Iterator[Statement]:
    """Reads RDF/XML, JSON-LD, Turtle, TriG, N-Triples and N-Quads. Nothing is fetched."""
    from pyoxigraph import BlankNode, RdfFormat, parse

    if XML.match(file.head):
        content, syntax = _expanded_xml(file), RdfFormat.RDF_XML
    else:
        text = "".join(file.lines())
        content, syntax = text.encode(), RdfFormat.N_QUADS if file.suffix == ".nq" else RdfFormat.TRIG
        if JSON.match(text):
            json_values(text, file.name)  # Refuses the deep nesting that the RDF parser would recurse into.
            syntax = RdfFormat.JSON_LD
    try:
        for quad in parse(content, syntax, base_iri="file:///", lenient=True):
            language = getattr(quad.object, "language", None) or ""
            subject, value = (
                str(term) if isinstance(term, BlankNode) else getattr(term, "value", "")
                for term in (quad.subject, quad.object)
            )
            yield Statement(subject, quad.predicate.value, value, language.lower())
    except SyntaxError as error:
        raise InputError(f"{file.name}: is not valid RDF: {error.msg}") from None


def _expanded_xml(file: SourceFile) -> bytes:
    """The document as UTF-8, without entities. libxml2 bounds their expansion; the RDF parser does not."""
    from lxml import etree

    try:
        with file.open() as stream:
            return etree.tostring(etree.parse(stream).getroot(), encoding="utf-8")
    except etree.XMLSyntaxError as error:
        if re.search("amplification|entity reference loop", str(error)):
            raise InputError(f"{file.name}: its XML entities expand beyond any real use") from None
        raise InputError(f"{file.name}: is not valid XML: {error.msg}") from None
