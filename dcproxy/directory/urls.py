"""Recognises the URLs of a directory's listings."""

import re

_SITE = re.compile(r"(?:https?://)?(?:www\.)?([^/?#]*)(.*)", re.IGNORECASE | re.DOTALL)


def canonical_url(url: str) -> str:
    """The URL without what rarely tells two pages apart: scheme, `www.`, the host's case, a final slash."""
    host, rest = _SITE.findall(url.strip())[0]
    return f"{host.lower()}{rest.rstrip('/')}"
