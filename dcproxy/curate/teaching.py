"""Teach: the next document to ask about, and the examples that the answers make."""

from collections.abc import Sequence
from typing import Any

from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.curate.actions import category_for, typed_path
from dcproxy.curate.choosing import SUGGESTIONS, Chooser
from dcproxy.curate.describing import documents, title_of
from dcproxy.curate.desk import Desk, holding
from dcproxy.curate.examples import key_of_text, line_for, read_examples, redo_examples, with_lines
from dcproxy.curate.history import Done, Step, save, text_of
from dcproxy.edits.file import written
from dcproxy.errors import InputError

_MOST_NEW_TOPICS = 4


class Teacher:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._readable = [hit for hit in desk.sample.hits if hit.title or hit.snippet]
        self._keys = list(map(key_of_text, self._readable))
        self._skipped: set[str] = set()
        self._chooser: tuple[object, Chooser] | None = None
        """With the model and the dissolved categories that it was made for."""

    def question(self) -> dict[str, Any]:
        """The next document to label, with the likeliest topics and those that the model lacks as yet."""
        desk, engine = self._desk, self._desk.engine
        if not self._readable:
            return {"hit": None}
        made_for = engine.model.hash, engine.edits.dissolved
        if not self._chooser or self._chooser[0] != made_for:
            self._chooser = made_for, Chooser(engine, self._readable)
        chooser, known = self._chooser[1], desk.examples.keys() | self._skipped
        if (place := chooser.choose(place for place, key in enumerate(self._keys) if key in known)) is None:
            return {"hit": None}
        hit, tree = self._readable[place], engine.model.tree
        guesses = [*engine.edits.worded([()], [hit]), *map(tree.path, chooser.guesses[place].tolist())]
        made = [*engine.edits.added.values(), *(example.path for example in desk.examples.values())]
        likeliest = self._shown(guesses)[:SUGGESTIONS]
        new = self._shown([path for path in reversed(made) if tree.find(path) is None])[:_MOST_NEW_TOPICS]
        return {"hit": hit, "suggestions": list(dict.fromkeys([*likeliest, *new]))}

    def teach(self, hits: Sequence[Hit], topic: CategoryPath) -> Done:
        desk, topic = self._desk, typed_path(topic)
        if not topic or not (readable := {key_of_text(hit): hit for hit in hits if hit.title or hit.snippet}):
            raise InputError("an example needs some text, and a topic")
        category, shown = category_for(topic, desk.outline)
        hits, edits = list(readable.values()), desk.engine.edits
        step = self._save(list(readable), [line_for(hit, category) for hit in hits])
        worded = map(edits.shown, edits.worded([category] * len(hits), hits))
        held = sum(edits.pins.get(hit.id, path) != shown for hit, path in zip(hits, worded, strict=True))
        remark = f", but your words or moves keep {held:,} elsewhere" if held else ""
        return desk.history.add(f"Taught {documents(hits)} as “{written(shown)}”{remark}", step)

    def forget(self, hits: Sequence[Hit]) -> Done:
        step = self._save(list(map(key_of_text, hits)), [])
        return self._desk.history.add(f"Removed {documents(hits)} from the examples", step)

    def skip(self, hit: Hit) -> Done:
        """Those most like it are skipped too, since the chooser takes it for answered."""
        key = key_of_text(hit)

        def switch(skipped: bool) -> Step:
            (self._skipped.add if skipped else self._skipped.discard)(key)
            return Step(lambda: switch(not skipped))

        return self._desk.history.add(f"Skipped “{title_of(hit)}”", switch(True))

    def examples(self, typed: str, count: int) -> dict[str, Any]:
        """The latest first."""
        shown, holds = self._desk.engine.edits.shown, holding(typed)
        every = ((each.hit, shown(each.path)) for each in reversed(self._desk.examples.values()))
        found = [{"hit": hit, "path": path} for hit, path in every if holds(hit.title, hit.snippet, *path)]
        return {"items": found[:count], "total": len(found)}

    def _shown(self, paths: list[CategoryPath]) -> list[CategoryPath]:
        return list(dict.fromkeys(filter(None, map(self._desk.engine.edits.shown, paths))))

    def _save(self, keys: list[str], lines: list[str]) -> Step | None:
        """The lines take the place of the examples that have these keys."""
        file = self._desk.files.examples
        present = read_examples(before := text_of(file))
        after = with_lines(before, {present[key].line for key in keys if key in present}, lines)
        return save(file, before, after, redo_examples)
