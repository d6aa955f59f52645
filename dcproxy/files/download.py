"""Fetches a source that is named by a URL."""

from collections.abc import Callable, Iterator
from urllib.parse import unquote, urlsplit

from dcproxy.console.progress import throttled
from dcproxy.errors import InputError

TIMEOUT_SECONDS = 60
HEADERS = {"User-Agent": "dcproxy"}


def public_name(location: str) -> str:
    """The location for messages: a URL goes without its password and query, which may be secrets."""
    if "://" not in location:
        return "standard input" if location == "-" else location
    try:
        url = urlsplit(location)
        url.port  # noqa: B018  A password with a raw / ? or # reads as a port that is no number.
    except ValueError:
        raise InputError("a source is not a valid URL; if it holds a password, percent-encode it") from None
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{unquote(url.path)}"


def download(url: str, report: Callable[[str], None]) -> Iterator[bytes]:
    """The body at `url`, after any redirects, in pieces."""
    import requests

    name = public_name(url)
    report(f"Downloading {name}")
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS, headers=HEADERS) as response:
            if response.status_code != 200:
                raise InputError(f"{name}: the server answered {response.status_code} {response.reason}")
            length = response.headers.get("Content-Length", "")
            total = f" of {int(length) / 1e6:.1f}" if length.isdecimal() else ""
            progress = throttled(report)
            for piece in response.iter_content(1 << 16):
                yield piece
                progress(f"Downloaded {response.raw.tell() / 1e6:.1f}{total} MB")
    except requests.exceptions.ChunkedEncodingError:
        raise InputError(f"{name}: the download is truncated; try again") from None
    except requests.RequestException as error:
        raise InputError(f"{name}: cannot be downloaded: {_cause(error)}") from None


def _cause(error: BaseException) -> str:
    """The innermost error. The outer ones quote the whole URL."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) if isinstance(error, OSError) and error.errno else type(error).__name__
