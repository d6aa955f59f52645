"""Turns text that may hold HTML into plain text."""

import html
import re

_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:em|mark|b|i|u|strong|span)(?:\s[^<>]*)?>", re.IGNORECASE)
_TAG = re.compile(r"<[/!?]?[a-zA-Z][^<>]*>")


def plain_text(text: str) -> str:
    """`text` without tags, entities or runs of spaces. A highlight inside a word does not split it."""
    if "<" in text:
        text = _TAG.sub(" ", _INLINE_TAG.sub("", _UNSEEN.sub(" ", text)))
    if "&" in text:
        text = html.unescape(text)
    if text.isprintable() and "  " not in text:  # No white space is printable but the space itself.
        return text.strip()
    return " ".join(text.split())
