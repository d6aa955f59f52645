"""Turns text that may hold HTML into plain text."""

import html
import re

_TAG = re.compile(r"<(?P<closing>/?)(?P<name>[a-zA-Z][\w:-]*+)(?P<rest>(?:\s[^<>]*+|/)?)>")
_CLOSING_TAG = re.compile(r"</([a-zA-Z][\w:-]*+)\s*>")
_DECLARATION = re.compile(r"<(?:!doctype|\?xml)[^<>]*>", re.IGNORECASE)
_UNSEEN_START = re.compile(r"<!--|<(script|style)(?:\s[^<>]*+)?>", re.IGNORECASE)
_QUOTED_ATTRIBUTE = re.compile(r"""\w\s*=\s*["']""")
_ENDLESS_ENTITY = re.compile(r"&#\d{12,};?")

_INLINE = frozenset(("em", "mark", "b", "i", "u", "strong", "span"))
"""Highlighters put these inside words."""
_BREAKS = frozenset(("p", "br", "hr", "li", "wbr"))
"""Real HTML often leaves these open."""
_ELEMENTS = _INLINE | _BREAKS | {
    *("html", "head", "body", "title", "meta", "link", "main", "header", "footer", "nav", "section"),
    *("article", "div", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "dt", "dd", "pre", "code"),
    *("blockquote", "table", "thead", "tbody", "tr", "td", "th", "col", "a", "img", "font", "center"),
    *("small", "sub", "sup", "form", "input", "select", "option", "button", "iframe", "embed", "source"),
    *("figure", "script", "style"),
}  # fmt: skip


def plain_text(text: str) -> str:
    """`text` without HTML's tags, entities or runs of spaces. `Vec<String>` keeps its brackets."""
    if "<" in text:
        text = _without_markup(text)
    if "&" in text:
        text = html.unescape(_ENDLESS_ENTITY.sub("\ufffd", text))
    if text.isprintable() and "  " not in text:  # No white space is printable but the space itself.
        return text.strip()
    return " ".join(encodable(text).split())


def encodable(text: str) -> str:
    """`text` with a question mark for each lone surrogate, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _without_markup(text: str) -> str:
    """A tag counts as HTML if it is closed or has attributes, or if it is an element in a piece of HTML.

    So a sentence about the `<script>` element stays whole, even if a search engine has highlighted it.
    """
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
    is_html = bool(closed - _INLINE) or _opens_as_html(text.lstrip())

    def replacement(tag: re.Match[str]) -> str:
        written, rest = tag["name"], tag["rest"]
        name = written.lower()
        known = name in _ELEMENTS and (written == name or (written.isupper() and len(name) > 1))
        if (
            name in closed
            or rest.endswith("/")
            or _QUOTED_ATTRIBUTE.search(rest)
            or (is_html and name in _ELEMENTS)
            or (known and ("=" in rest or (name in _BREAKS and not rest.strip())))
        ):
            return "" if name in _INLINE else " "
        return tag[0]

    return _TAG.sub(replacement, _DECLARATION.sub(" ", _without_unseen(text, is_html)))


def _opens_as_html(text: str) -> bool:
    """As HTML does that was cut off before any closing tag. A sentence has a space after the tag."""
    if tag := _TAG.match(text):
        return tag["name"].lower() in _ELEMENTS and (
            bool(tag["rest"]) or text[tag.end() : tag.end() + 1] != " "
        )
    return bool(_DECLARATION.match(text))


def _without_unseen(text: str, is_html: bool) -> str:
    """Without comments, scripts and styles. One that never ends takes the rest with it only in HTML."""
    seen, position, endless = [], 0, set()
    for start in _UNSEEN_START.finditer(text):
        ending = rf"</{start[1].lower()}\s*>" if start[1] else "-->"
        if start.start() < position or ending in endless:
            continue
        end = re.compile(ending, re.IGNORECASE).search(text, start.end())
        if end or is_html:
            seen.append(text[position : start.start()])
            position = end.end() if end else len(text)
        else:
            endless.add(ending)
    return " ".join([*seen, text[position:]])
