"""The time that one search may spend waiting for Redis, over all tiers together."""

from contextvars import ContextVar

_current: ContextVar["Allowance | None"] = ContextVar("allowance", default=None)


class Allowance:
    """`with Allowance():` makes the waits inside share one timeout. Inside another, it joins that one.

    Tasks inherit it. A thread does so if it runs in a copy of the context, as with `asyncio.to_thread`.
    """

    spent = 0.0
    """Seconds. A fault spends it all, so that a search meets at most one."""

    def __enter__(self) -> "Allowance":
        allowance = _current.get() or self
        self._token = _current.set(allowance)
        return allowance

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)
