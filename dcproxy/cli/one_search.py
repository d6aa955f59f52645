"""Plain searches, for the commands that ask a backend."""

from dataclasses import dataclass

from dcproxy.cli.flags import Pairs
from dcproxy.console.printable import printable
from dcproxy.contracts.search import Skip
from dcproxy.errors import BackendError
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import BackendRefusal, Failure, Outcome, Refusal
from dcproxy.proxy.refusals import refusal_for
from dcproxy.proxy.search.plain import Found, plain_search
from dcproxy.proxy.state import Proxy


@dataclass(frozen=True)
class Caller:
    """Calls a proxy in this process, with the user's credentials."""

    proxy: Proxy
    headers: Pairs
    parameters: Pairs

    async def search(self, query: str, index: str, window: int | None = None) -> Found:
        """Search as `GET /_dcproxy/search` does. What goes wrong is an error for the terminal.

        Any other exception is a plugin's bug, whose author needs the traceback.
        """
        config, outcome, options = self.proxy.config, Outcome("own", "GET", ""), RequestOptions(window=window)
        try:
            return await plain_search(
                self.proxy, query, index, self.headers.copy(), self.parameters, options, outcome, waits=True
            )
        except BackendRefusal as refusal:
            cause = refusal_for(refusal, config.proxy.limits, outcome)
            raise BackendError(printable(f"{cause}{self._hint(refusal.status)}: {refusal.quote}")) from None
        except (Refusal, Failure, Skip) as error:
            cause = refusal_for(error, config.proxy.limits, outcome)
            raise BackendError(printable(f"{config.upstream.url or 'embedded'}: {cause}")) from None

    def _hint(self, status: int) -> str:
        if status in (401, 403):
            return "; give credentials with --header"
        if "search" not in self.proxy.config.model_fields_set:
            return f"; if it is not {self.proxy.source.name}, give --search, or run `dcproxy init`"
        return "; check the index's name and the upstream URL" if status == 404 else ""
