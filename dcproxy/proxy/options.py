"""Per-request options: `dc.NAME` parameters and `X-Dcproxy-NAME` headers."""

from aiohttp import hdrs
from msgspec import Struct
from multidict import CIMultiDict, istr

from dcproxy.proxy.outcome import Refusal
from dcproxy.wire.parameters import drop_parameters, read_parameters

NAMES = ("enabled", "query", "window", "category", "explain")
_PARAMETERS = {f"dc.{name}": name for name in NAMES}
_HEADERS = {istr(f"X-Dcproxy-{name}"): name for name in NAMES}
_VARY = ", ".join(f"X-Dcproxy-{name.capitalize()}" for name in NAMES)
_TRUTH = {
    **dict.fromkeys(("true", "1", "yes", "on", ""), True),
    **dict.fromkeys(("false", "0", "no", "off"), False),
}


class RequestOptions(Struct, frozen=True):
    """The checked options of one request."""

    enabled: bool | None = None
    """None: the caller gave no option at all."""
    query: str = ""
    window: int | None = None
    category: str = ""
    explain: bool = False
    insists: bool = False
    """The caller gave `enabled` itself, and not only another option."""


_NO_OPTIONS = RequestOptions()


def take_from_headers(headers: CIMultiDict[str], given: dict[str, str]) -> None:
    """Move the options from `headers` to `given`."""
    for header, name in _HEADERS.items():
        if header in headers:
            given[name] = headers.popall(header)[-1].encode(errors="surrogateescape").decode(errors="replace")


def vary_by_options(headers: CIMultiDict[str]) -> None:
    """Tell a cache in front of the proxy that the options' headers change a search's response.

    All stands in one header, since some caches read only the last of several.
    """
    given = ", ".join(headers.getall(hdrs.VARY, ()))
    if "*" not in given:
        headers[hdrs.VARY] = f"{given}, {_VARY}" if given else _VARY


def take_from_parameters(query: str, given: dict[str, str]) -> str:
    """Move the options from a URL's query or a form to `given`, and return the rest."""
    if "dc." not in query and "dc%2" not in query:
        return query
    given.update(
        {_PARAMETERS[key]: value for key, value in read_parameters(query).items() if key in _PARAMETERS}
    )
    return drop_parameters(query, _PARAMETERS.__contains__)


def check_options(given: dict[str, str]) -> RequestOptions:
    if not given:
        return _NO_OPTIONS
    return RequestOptions(
        enabled=_truth("enabled", given.get("enabled", "true")),
        query=given.get("query", "").strip(),
        window=_size(given["window"].strip()) if "window" in given else None,
        category=given.get("category", "").strip(),
        explain=_truth("explain", given.get("explain", "false")),
        insists="enabled" in given,
    )


def _truth(name: str, value: str) -> bool:
    truth = _TRUTH.get(value.strip().lower())
    if truth is None:
        raise Refusal(400, "bad-option", f"dc.{name} must be true or false")
    return truth


def _size(value: str) -> int:
    if not (value.isdecimal() and len(value) < 100 and int(value) > 0):
        raise Refusal(400, "bad-option", "dc.window must be a whole number above 0")
    return int(value)
