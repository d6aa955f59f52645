"""A server's address as a setting or a flag."""

from yarl import URL


def server_url(text: str, example: str, credentials: str) -> URL:
    """Raises ValueError, which never repeats the text. `credentials` says where those belong instead."""
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or url.query_string or url.fragment:
        raise ValueError(f"expected an address such as {example}")
    if url.user or url.password:
        raise ValueError(f"must hold no credentials: {credentials}")
    return url
