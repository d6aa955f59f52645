"""Finds the words of a query in Lucene's syntax, as Solr and Elasticsearch's query_string take it."""

import re

_TOKEN = re.compile(
    r"""
      (?P<phrase>"(?:[^"\\]|\\.)*+"?)
    | (?P<range>[\[{][^\[\]{}]*+[\]}])
    | (?P<modifier>[\^~][\d.=]*)
    | (?P<open>\() | (?P<close>\))
    | (?P<negation>(?<![^\s(:])(?:[-!](?=\S)|NOT(?=[\s("])))
    | (?P<operator>(?<![^\s(:])\+|(?:AND|OR)(?![^\s("])|&&|\|\|?)
    | (?P<field>(?:[^\s()"^~:|\\\[{]|\\.)*+:)
    | (?P<term>(?:[^\s()"^~|\\\[{]|\\.)++)
    """,
    re.VERBOSE,
)
_ESCAPE_OR_SIGN = re.compile(r'\\(.)|["*?]')
_MAX_CHARACTERS = 10_000


def lucene_words(query: str) -> str:
    """The terms and phrases, without fields, operators, boosts, ranges and all that is negated."""
    words: list[str] = []
    groups = [False]  # For each open bracket: whether it is negated.
    negated = False
    for token in _TOKEN.finditer(query[:_MAX_CHARACTERS]):
        kind, text = token.lastgroup, token[0]
        if kind == "negation" or text == "_exists_:":
            negated = True
        elif kind not in ("field", "operator", "modifier"):
            if kind == "open":
                groups.append(negated or groups[-1])
            elif kind == "close" and len(groups) > 1:
                groups.pop()
            elif kind in ("phrase", "term") and not (negated or groups[-1] or text[0] in "<>/"):
                words.extend(_ESCAPE_OR_SIGN.sub(r"\1", text).split())
            negated = False
    return " ".join(words)
