"""What the commands that ask a backend share: the caller's credentials, and one plain search."""

from collections.abc import Callable, Mapping

import click
from multidict import CIMultiDict

from dcproxy.cli.terminal import printable
from dcproxy.errors import BackendError, DcproxyError
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import Outcome
from dcproxy.proxy.plain_search import BackendRefusal, Found, PlainSearch
from dcproxy.proxy.refusals import refusal_for
from dcproxy.proxy.state import Proxy

index_flag = click.option(
    "--index", default="", metavar="NAME", help="The index or collection.  [default: search.index]"
)


def _pairs(separator: str) -> Callable[[click.Context, click.Parameter, tuple[str, ...]], CIMultiDict[str]]:
    def parse(_: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> CIMultiDict[str]:
        parts = [pair.partition(separator) for pair in given]
        if not all(found and name.strip() and (name + value).isprintable() for name, found, value in parts):
            raise click.BadParameter(f"expected {flag.metavar}")
        return CIMultiDict((name.strip(), value.strip()) for name, _, value in parts)

    return parse


header_flag = click.option(
    "--header",
    "headers",
    multiple=True,
    callback=_pairs(":"),
    metavar="'NAME: VALUE'",
    help="A header for the backend, such as Authorization. May be repeated.",
)
parameter_flag = click.option(
    "--parameter",
    "parameters",
    multiple=True,
    callback=_pairs("="),
    metavar="NAME=VALUE",
    help="A credential that the backend takes in the URL. May be repeated.",
)


async def ask(
    proxy: Proxy,
    query: str,
    index: str,
    headers: CIMultiDict[str],
    parameters: Mapping[str, str],
    options: RequestOptions,
) -> Found:
    """Search as `GET /_dcproxy/search` does. What goes wrong is an error for the terminal."""
    outcome = Outcome("own", "GET", "")
    try:
        return await PlainSearch(proxy, headers.copy(), parameters, outcome).run(query, index, options)
    except DcproxyError:
        raise
    except BackendRefusal as refusal:
        hint = "; give credentials with --header" if refusal.status in (401, 403) else ""
        raise BackendError(printable(f"{refusal}{hint}: {refusal.quote}")) from None
    except Exception as error:
        raise BackendError(printable(str(refusal_for(error, proxy.config.proxy.limits, outcome)))) from None
