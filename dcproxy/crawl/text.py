"""A page's main text, without its menus, scripts and footers."""

import warnings

from w3lib.encoding import html_to_unicode

from dcproxy.crawl.limits import Unfetched
from dcproxy.crawl.web import PAGE_TYPES

with warnings.catch_warnings(action="ignore"):  # It warns of a SOCKS library that only its downloads need.
    import trafilatura

MAX_CHARACTERS = 20_000
_NEVER_MAIN = "//nav|//footer"
"""Cut out first, since the extractor takes the whole of a short page."""


def main_text(body: bytes, content_type: str) -> str:
    kind = content_type.partition(";")[0].strip().lower() or "text/html"
    if kind not in PAGE_TYPES or not body:
        raise Unfetched("not HTML or plain text" if body else "no text")
    _, text = html_to_unicode(content_type, body)
    if kind != "text/plain":
        try:
            text = trafilatura.extract(text, fast=True, include_comments=False, prune_xpath=_NEVER_MAIN) or ""
        except Exception:  # One strange page must not end a crawl of days.
            raise Unfetched("unreadable HTML") from None
    if not (text := " ".join(text.split())[:MAX_CHARACTERS]):
        raise Unfetched("no text")
    return text.encode(errors="replace").decode()
