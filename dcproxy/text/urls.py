"""Recognises the URLs of a directory's listings."""

import re

_SITE = re.compile(r"(?:https?://)?(?:www\.)?([^/?#]*)", re.IGNORECASE)


def canonical_url(url: str) -> str:
    """The URL without what rarely tells two pages apart: scheme, `www.`, the host's case, a final slash."""
    site = _SITE.match(url := url.strip())
    return site[1].lower() + url[site.end() :].rstrip("/") if site else url
