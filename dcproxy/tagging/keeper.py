"""Brings one index's tags up to date, reading only what was written since the last time."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec.structs import replace
from platformdirs import user_cache_path

from dcproxy.config.root import Config
from dcproxy.config.tags import TagSettings
from dcproxy.console.progress import Progress
from dcproxy.contracts.tags import Marks, Refused, Scan, TagWriter
from dcproxy.tagging.run import Run, Tally
from dcproxy.tagging.values import Tagger


class Keeper:
    """Its marks say how far the index's writes have been read. Without any, it reads every document.

    They are kept in the user's cache folder, for the next run. It fills in the size and stamp of `scan`.
    """

    def __init__(
        self, config: Config, scan: Scan, say: Progress, dry: bool = False, rate: int | None = None
    ) -> None:
        self._url, self._settings = config.upstream.url, config.tags or TagSettings()
        self._scan, self._say, self._dry, self._rate = scan, say, dry, rate
        self._file: Path | None = None
        self._marks: Marks = {}
        self._warn = cache(lambda warning: say(f"Warning: {warning}"))
        """Says each warning only once."""

    def is_current(self, writer: TagWriter, tagger: Tagger) -> bool:
        """Whether nothing was written since `catch_up` last began, with this tagger."""
        return self._file == self._file_for(writer, tagger) and {} != self._marks == writer.marks()

    def catch_up(self, writer: TagWriter, tagger: Tagger, progress: Callable[[Tally], None]) -> Tally:
        """Nothing is changed until every check has passed."""
        setups = writer.check(self._warn)
        if searched := writer.searched(writer.target.field):
            writer.refuse("searched-tags", searched)
        if (pins := tagger.engine.edits.pins) and not writer.takes_pins:
            writer.refuse(
                "pins",
                f"the edits pin documents ({len(pins):,}), and this backend's tagged searches cannot apply "
                "pins; teach those documents or give their topics `words`, and remove the pins",
            )
        refresh = self._refresher(writer)
        refresh()
        size = min(self._settings.batch_size or writer.batch_size(), self._rate or sys.maxsize)
        scan, file = replace(self._scan, size=size, stamp=tagger.stamp), self._file_for(writer, tagger)
        before = self._marks
        if file != self._file:
            Run(writer, tagger, scan).check_sample()
            before = {} if scan.recheck else _read_marks(file)
        for setup in setups:
            self._say(f"{'Would set' if self._dry else 'Setting'} up {setup.description}")
            if not self._dry:
                setup.apply()
        # A backend deals one shard's documents into other slices than a whole index's, so slices read all.
        marks = writer.marks() if scan.slices == 1 else {}
        if changes := _changes(before, marks):
            refresh()  # A replica may lag behind the one that gave the marks.
        run = Run(writer, tagger, replace(scan, recheck=not (before and marks), changes=changes), self._dry)
        run.tag(progress, self._rate)
        if run.tally.written and not self._dry:
            refresh()
            if self._settings.refresh is None and (command := writer.manual_refresh()):
                self._warn(f"the tags will show with your application's next commit or refresh: {command}")
        self._file, self._marks = file, marks
        if marks and not (self._dry or run.tally.failed):
            with suppress(OSError):  # The next run then reads every document.
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(msgspec.json.encode(marks))
        return run.tally

    def _refresher(self, writer: TagWriter) -> Callable[[], None]:
        """A refresh publishes the application's writes too. By default, only if they are about to show."""
        wanted = not writer.manual_refresh() if self._settings.refresh is None else self._settings.refresh

        def refresh() -> None:
            try:
                if wanted and not self._dry:
                    writer.refresh()
            except Refused as refusal:  # Credentials that may write need not have this right.
                self._warn(f"tags will show only after the index's next refresh or commit: {refusal}")

        return refresh

    def _file_for(self, writer: TagWriter, tagger: Tagger) -> Path:
        work = ascii((self._url, writer.target.index, writer.target.field, tagger.stamp, self._scan.query))
        return user_cache_path("dcproxy") / "marks" / blake2b(work.encode(), digest_size=16).hexdigest()


def _read_marks(file: Path) -> Marks:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Marks)
    except (OSError, ValueError):
        return {}


def _changes(before: Marks, now: Marks) -> dict[str, int]:
    """The shards that were written to, each with the number of the first write that may be unread."""
    return {
        shard: min(mark[0], before[shard][0]) if shard in before else 0
        for shard, mark in now.items()
        if before and before.get(shard) != mark
    }
