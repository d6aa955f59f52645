"""One plain search, for the commands that ask a backend."""

from collections.abc import Mapping

import click
from multidict import CIMultiDict

from dcproxy.errors import BackendError, DcproxyError
from dcproxy.printable import printable
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import Outcome
from dcproxy.proxy.plain_search import BackendRefusal, Found, PlainSearch
from dcproxy.proxy.refusals import refusal_for
from dcproxy.proxy.state import Proxy

index_flag = click.option(
    "--index", default="", metavar="NAME", help="The index or collection.  [default: search.index]"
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
