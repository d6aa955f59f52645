"""What the page works on: one index, its model, the edits file and the examples file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dcproxy.building.teaching import Teaching
from dcproxy.classify.engine import Engine
from dcproxy.contracts.answer import CategoryPath, node_id
from dcproxy.curate.actions import Action, words_of
from dcproxy.curate.describing import describe, title_of
from dcproxy.curate.examples import key_of_text, read_examples
from dcproxy.curate.history import Done, History, save, text_of
from dcproxy.curate.outline import Outline
from dcproxy.curate.sample import Sample
from dcproxy.edits.file import MAX_BYTES, parse_edits, read_text
from dcproxy.edits.report import unmatched
from dcproxy.edits.writing import Change, changed, inverse, label_on
from dcproxy.errors import DcproxyError, InputError
from dcproxy.files.changes import stamp
from dcproxy.model.manifest import MANIFEST
from dcproxy.proxy.engines import Engines
from dcproxy.text.names import name_key

_WORDS_CHARACTERS = 240
_SORTINGS_KEPT = 4


@dataclass(frozen=True)
class Files:
    edits: Path
    examples: Path
    model: Path | None
    """The configured folder, which may hold no model yet."""


class Desk:
    """For one thread at a time. Call `refresh` first: people and other programs change the files too."""

    def __init__(self, engines: Engines, index: str, sample: Sample, files: Files) -> None:
        self._engines, self.index, self.sample, self.files = engines, index, sample, files
        self.history = History()
        self._sortings: dict[object, list[CategoryPath]] = {}
        self._problems: dict[Path, str] = {}
        self._loaders = {
            (files.model or self.engine.model.folder) / MANIFEST: engines.reload,
            files.edits: engines.reload_edits,
            files.examples: self._read_examples,
        }
        self._stamps = self._look()
        self._read_examples()
        self._draw()

    @property
    def engine(self) -> Engine:
        return self._engines.profile(self.index).engine

    @property
    def problems(self) -> list[str]:
        return list(self._problems.values())

    def refresh(self) -> None:
        """A file that cannot be used is reported, and its last good version stays."""
        before, self._stamps = self._stamps, self._look()
        for file, load in self._loaders.items():
            if self._stamps[file] != before[file]:
                self._problems.pop(file, None)
                try:
                    load()
                except (DcproxyError, UnicodeError) as error:
                    self._problems[file] = str(error)
        if self._stamps != before:
            self._draw()

    def outline_of(self, engine: Engine) -> Outline:
        """The sample as an engine sorts it. It is scored anew only for another model or dissolved topic."""
        hits, listed = self.sample.hits, engine.edits.listed
        key = engine.model.hash, *engine.edits.dissolved
        if (categories := self._sortings.pop(key, None)) is None:
            wordless = replace(listed, edits=tuple(edit for edit in listed.edits if edit.kind != "words"))
            categories = engine.edited(wordless).categorise(hits)
        self._sortings = dict([*self._sortings.items(), (key, categories)][-_SORTINGS_KEPT:])
        return Outline(engine, hits, engine.edits.worded(categories, hits), self._taught)

    def overview(self, opened: CategoryPath) -> dict[str, Any]:
        """`opened` is the path in the page's address, which may date from before an edit."""
        edits, outline = self.engine.edits, self.outline
        opened = opened if opened in outline else edits.topic(node_id(opened)) or opened
        return {
            "index": self.index,
            "state": self.engine.fingerprint.hex(),
            "starter": self.engine.model.starter,
            "sampled": len(self.sample.hits),
            "total": self.sample.total,
            "opened": opened,
            "tree": outline.nodes(opened),
            "partial": outline.is_large,
            "other": sum(not path for _, path in outline.placed),
            "edits": len(edits.listed.edits),
            "faults": sum(each.effect == "edit matches nothing" for each in self._unmatched.values()),
            "examples": len(self.examples),
            "files": {"edits": str(self.files.edits), "examples": str(self.files.examples)},
            "problems": self.problems,
        }

    def documents(self, topic: CategoryPath | None, typed: str, count: int) -> dict[str, Any]:
        """The sample's documents under a topic. The empty path has them all, and None those with no topic."""
        holds, shown = holding(typed), self.engine.edits.shown
        found = [
            (hit, path)
            for hit, path in self.outline.placed
            if (not path if topic is None else path[: len(topic)] == topic) and holds(hit.title, hit.snippet)
        ]
        items = [
            {
                "hit": hit,
                "path": path,
                "taught": (each := self.examples.get(key_of_text(hit))) and shown(each.path),
            }
            for hit, path in found[:count]
        ]
        return {"items": items, "total": len(found)}

    def words(self, topic: CategoryPath) -> dict[str, Any]:
        """The model's typical words for a topic, and those that the editor gave."""
        model = self.engine.model
        category = model.tree.find(self.outline.in_model(topic))
        typical = model.descriptions[category][:_WORDS_CHARACTERS] if category else ""
        return {"typical": typical, "given": words_of(topic, self.outline)}

    def edit_list(self, typed: str, count: int) -> dict[str, Any]:
        """Those that match nothing come first. One for a phrase or a new topic is no fault."""
        edits, holds, found = self.engine.edits, holding(typed), []
        titles = {hit.id: title_of(hit) for hit in self.sample.hits if hit.id in edits.pins}
        lines = [] if self.files.edits in self._problems else text_of(self.files.edits).splitlines()
        for edit in edits.listed.edits:
            fault, line = self._unmatched.get(edit), "".join(lines[edit.line - 1 : edit.line])
            is_phrase = bool(fault and fault.effect == "applies only to a phrase")
            text = describe(edit, edits, titles.get(edit.subject[0]) or label_on(line), is_phrase)
            if holds(text, *edit.subject):
                found.append(
                    (edit, text, fault if fault and fault.effect == "edit matches nothing" else None)
                )
        found.sort(key=lambda each: not each[2])
        items = [
            {"kind": edit.kind, "subject": edit.subject, "text": text, "note": fault.message if fault else ""}
            for edit, text, fault in found[:count]
        ]
        return {"items": items, "total": len(found)}

    def outline_after(self, action: Action) -> Outline:
        """What the action would make of the sample."""
        return self.outline_of(self._tried(action)[-1])

    def act(self, action: Action) -> Done:
        changes, description, before, after, _ = self._tried(action)
        file = self.files.edits

        def redo(now: str, old: str, new: str) -> str | None:
            if inverse(now, changes, str(file)) != inverse(old, changes, str(file)):
                return None
            self._edited(text := changed(now, inverse(new, changes, str(file)), str(file)))
            return text

        step = save(file, before, after, redo)
        self.refresh()
        return self.history.add(description, step)

    def _tried(self, action: Action) -> tuple[list[Change], str, str, str, Engine]:
        """The action's changes and description, the file's text before and after, and the engine after."""
        if problem := self._problems.get(self.files.edits):
            raise InputError(f"mend the edits file first: {problem}")
        changes, description = action.plan(self.outline)
        before = read_text(self.files.edits)
        engine = self._edited(after := changed(before, changes, str(self.files.edits)))
        action.check(self.engine.edits, engine.edits)
        return changes, description, before, after, engine

    def _edited(self, text: str) -> Engine:
        """Raises for a text that the proxy would refuse."""
        if len(text.encode()) > MAX_BYTES:
            raise InputError(f"{self.files.edits} would be larger than {MAX_BYTES >> 20} MiB")
        return self.engine.edited(parse_edits(text, str(self.files.edits)))

    def _look(self) -> dict[Path, object]:
        return {file: stamp([file]) for file in self._loaders}

    def _read_examples(self) -> None:
        self.examples = read_examples(text_of(self.files.examples))
        self._taught = list(dict.fromkeys(each.path for each in self.examples.values()))

    def _draw(self) -> None:
        engine = self.engine
        self.outline = self.outline_of(engine)
        self.teaching = Teaching.of(engine.model)
        """What the model was last retrained with."""
        faults = unmatched(
            [engine.edits], engine.method.topics != "directory", self._taught, self.teaching.dissolved
        )
        self._unmatched = {each.edit: each for each in faults}


def holding(typed: str) -> Callable[..., bool]:
    """A test of whether some texts hold every typed word."""
    words = list(map(name_key, typed.split()))
    return lambda *texts: (
        not words or all(map(name_key("|".join("|".join(texts).split())).__contains__, words))
    )
