"""What the page works on: one index, its model, the edits file and the examples file."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from dcproxy.classify.engine import Engine
from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.curate.actions import Action, change_for, check_outcome, check_shown
from dcproxy.curate.choosing import SUGGESTIONS, Chooser
from dcproxy.curate.examples import answered, line_for, taught_paths, text_key, with_line
from dcproxy.curate.history import History, Step, text_of
from dcproxy.curate.outline import Outline
from dcproxy.curate.sample import Sample
from dcproxy.edits.file import MAX_BYTES, MAX_CHARACTERS, MAX_NAMES, parse_edits, read_text, written
from dcproxy.edits.report import unmatched
from dcproxy.edits.topics import Edits
from dcproxy.edits.writing import changed, inverse
from dcproxy.errors import DcproxyError, InputError
from dcproxy.model.manifest import MANIFEST
from dcproxy.proxy.engines import Engines
from dcproxy.proxy.operation.reloading import stamp

_WORDS_CHARACTERS = 240


@dataclass(frozen=True)
class Files:
    edits: Path
    examples: Path
    sources: Sequence[str]
    """What the model was built from."""


class Desk:
    """For one thread at a time. Call `refresh` first: people and other programs change the files too."""

    def __init__(self, engines: Engines, index: str, sample: Sample, files: Files) -> None:
        self._engines, self.index, self.sample, self.files = engines, index, sample, files
        self._readable = [hit for hit in sample.hits if hit.title or hit.snippet]
        self._keys = [text_key(hit.title, hit.snippet) for hit in self._readable]
        self._skipped: set[str] = set()
        self._chooser: Chooser | None = None
        self.history = History()
        self.taught = taught_paths(text_of(files.examples))
        """Every category that an example has had since the start."""
        self._problems: dict[str, str] = {}
        self._stamps = {"model": stamp([self.engine.model.folder / MANIFEST]), "edits": stamp([files.edits])}
        self._sort_sample()

    @property
    def engine(self) -> Engine:
        return self._engines.profile(self.index).engine

    def refresh(self) -> None:
        """A file that cannot be used is reported, and its last good version stays."""
        before = self.engine
        for what, file, load in (
            ("model", before.model.folder / MANIFEST, self._engines.reload),
            ("edits", self.files.edits, self._engines.reload_edits),
        ):
            if (now := stamp([file])) != self._stamps[what]:
                self._stamps[what] = now
                self._problems.pop(what, None)
                try:
                    load()
                except DcproxyError as error:
                    self._problems[what] = str(error)
        if self.engine.model.hash != before.model.hash:
            self._sort_sample()
        elif self.engine is not before:
            self.outline = Outline(self.engine, self.sample.hits, self._categories)

    def overview(self, opened: CategoryPath) -> dict[str, Any]:
        edits, files, outline = self.engine.edits, self.files, self.outline
        faults = unmatched([edits], phrases=self.engine.method.topics != "directory")
        notes = {each.edit: each.message for each in faults}
        return {
            "index": self.index,
            "sampled": len(self.sample.hits),
            "total": self.sample.total,
            "tree": outline.nodes(opened),
            "partial": outline.is_large,
            "other": sum(not path for _, path in outline.placed),
            "edits": [vars(edit) | {"note": notes.get(edit, "")} for edit in edits.listed.edits],
            "file": str(files.edits),
            "problems": list(self._problems.values()),
            "undo": self.history.last,
        }

    def documents(self, topic: CategoryPath | None, start: int, count: int) -> list[dict[str, Any]]:
        """The sample's documents under a topic. The empty path has them all, and None those with no topic."""
        inside = (
            {"hit": hit, "path": path}
            for hit, path in self.outline.placed
            if (not path if topic is None else path[: len(topic)] == topic)
        )
        return list(islice(inside, start, start + count))

    def typical_words(self, topic: CategoryPath) -> str:
        model = self.engine.model
        category = model.tree.find(self.outline.in_model(topic))
        return model.descriptions[category][:_WORDS_CHARACTERS] if category else ""

    def act(self, action: Action) -> str:
        if problem := self._problems.get("edits"):
            raise InputError(f"mend the edits file first: {problem}")
        change, description = change_for(action, self.outline, self.engine.edits)
        file, before = self.files.edits, read_text(self.files.edits)
        after, back = changed(before, change, str(file)), inverse(before, change, str(file))
        check_outcome(action, self.engine.edits, self._read(after))

        def reverse(now: str) -> str | None:
            if inverse(now, change, str(file)) != inverse(after, change, str(file)):
                return None
            self._read(text := changed(now, back, str(file)))
            return text

        self.history.save(Step(description, file, before, after, reverse))
        self.refresh()
        return description

    def question(self) -> dict[str, Any]:
        """The next document to label, with the likeliest topics."""
        known = answered(text_of(self.files.examples))
        found: dict[str, Any] = {"answers": len(known), "file": str(self.files.examples), "hit": None}
        if not self._readable:
            return found
        self._chooser = self._chooser or Chooser(self.engine, self._readable)
        seen = (place for place, key in enumerate(self._keys) if key in known or key in self._skipped)
        if (place := self._chooser.choose(seen)) is None:
            return found
        shown = map(
            self.engine.edits.shown, map(self.engine.model.tree.path, self._chooser.guesses[place].tolist())
        )
        suggestions = list(dict.fromkeys(filter(None, shown)))[:SUGGESTIONS]
        return found | {"hit": self._readable[place], "suggestions": suggestions}

    def teach(self, hit: Hit, topic: CategoryPath | None) -> str:
        """With no topic, the document is skipped, and so are those most like it."""
        key, title = text_key(hit.title, hit.snippet), (hit.title or hit.snippet)[:60].strip()
        if topic is None:
            self._skipped.add(key)
            return f"Skipped “{title}”"
        if (
            not title
            or not 0 < len(topic) <= MAX_NAMES
            or not all(0 < len(each.strip()) <= MAX_CHARACTERS for each in topic)
        ):
            raise InputError("an example needs some text, and a topic with no empty name")
        check_shown(topic, self.engine.edits.shown(category := self.outline.in_model(topic)))
        self.taught.add(category)
        before = text_of(self.files.examples)
        old, new = answered(before).get(key), line_for(hit, category)
        description, after = f"Taught “{title}” as “{written(topic)}”", with_line(before, old, new)
        self.history.save(
            Step(description, self.files.examples, before, after, lambda now: with_line(now, new, old))
        )
        return description

    def _read(self, text: str) -> Edits:
        """Raises for a text that the proxy would refuse."""
        if len(text.encode()) > MAX_BYTES:
            raise InputError(f"{self.files.edits} would be larger than {MAX_BYTES >> 20} MiB")
        return Edits(parse_edits(text, str(self.files.edits)), self.engine.model.tree)

    def _sort_sample(self) -> None:
        self._categories = self.engine.categorise(self.sample.hits)
        self.outline = Outline(self.engine, self.sample.hits, self._categories)
        self._chooser = None
