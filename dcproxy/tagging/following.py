"""`dcproxy tag --follow`: tags what is written, and everything again when the model or the edits change."""

import time
from collections.abc import Callable, Mapping
from typing import NoReturn

from prometheus_client import CollectorRegistry, Counter, Gauge

from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import Progress
from dcproxy.errors import DcproxyError
from dcproxy.files.changes import stamp
from dcproxy.tagging.keeper import Keeper
from dcproxy.tagging.opening import open_writer
from dcproxy.tagging.run import Tally
from dcproxy.tagging.values import open_tagger

_REST = 3
"""After a look that found little to write, the pause is this many times as long as the look took."""
_LITTLE = 1000
_LONGEST_REST_SECONDS = 300


class _Overtaken(Exception):
    """The model or the edits have changed, so the tags under way are of no use."""


class Follower:
    """The first look must succeed, so that a wrong setting is noticed. Later faults are waited out."""

    def __init__(
        self, config: Config, registry: Registry, index: str, headers: Mapping[str, str], say: Progress
    ) -> None:
        self._config, self._registry, self._headers, self._say = config, registry, headers, say
        self._index = index
        self._paths = list(filter(None, [config.route_for(self._index).model or config.model, config.edits]))
        self._files = stamp(self._paths)
        self._tagger = open_tagger(config, registry, self._index, copy=True)
        self.metrics = metrics = CollectorRegistry()
        self._stale = Gauge("dcproxy_tag_stale_documents", "Documents to read, or refused.", registry=metrics)
        self._tagged = Counter("dcproxy_tag_documents", "Documents tagged.", registry=metrics)
        self._current = Gauge("dcproxy_tag_current_seconds", "How far writes are read.", registry=metrics)

    def follow(
        self, keeper: Keeper, seconds: float, progress: Callable[[], Callable[[Tally], None]]
    ) -> NoReturn:
        """`progress` makes a reporter for each look."""
        has_worked, fault = False, ""
        while True:
            began, written = time.time(), 0
            try:
                written = self._look(keeper, progress())
                self._current.set(began)
                has_worked, fault = True, ""
            except _Overtaken:
                continue
            except DcproxyError as error:
                if not has_worked:
                    raise
                if fault != (fault := str(error)):
                    self._say(f"Warning: tagging goes on when this has passed: {fault}")
            took = time.time() - began if written < _LITTLE else 0
            time.sleep(max(seconds, min(_REST * took, _LONGEST_REST_SECONDS)))

    def _look(self, keeper: Keeper, show: Callable[[Tally], None]) -> int:
        """Gives how many documents were tagged."""
        self._reload()
        counted, looked = 0, time.monotonic()

        def progress(tally: Tally) -> None:
            nonlocal counted, looked
            self._stale.set(max((tally.total or 0) - tally.read, 0) + tally.failed)
            self._tagged.inc(tally.written - counted)
            counted = tally.written
            show(tally)
            if time.monotonic() > looked + 1:
                looked = time.monotonic()
                if self._reload():
                    raise _Overtaken

        with open_writer(self._config, self._registry, self._index, self._headers, self._tagger) as writer:
            if keeper.is_current(writer, self._tagger):
                return 0
            tally = keeper.catch_up(writer, self._tagger, progress)
        self._stale.set(tally.failed)
        if tally.written:
            self._say(f"Tagged {tally.written:,} documents")
        if tally.failed:
            self._say(f"Warning: {tally.failure}")
        return tally.written

    def _reload(self) -> bool:
        """Take up a new model or new edits. Gives whether they tag differently."""
        if (files := stamp(self._paths)) == self._files:
            return False
        self._files, before = files, self._tagger.stamp
        try:
            tagger = open_tagger(self._config, self._registry, self._index, copy=True)
        except DcproxyError as error:  # A copy may be under way. Its end is another change.
            self._say(f"Warning: the old model and edits go on tagging: {error}")
            return False
        self._tagger = tagger
        return tagger.stamp != before
