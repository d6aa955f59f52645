"""What an editor can do, and the change to the edits file that each action comes to. Paths are as shown."""

from typing import Annotated

from msgspec import Meta, Struct

from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.curate.describing import documents, title_of
from dcproxy.curate.outline import Outline, typed_names
from dcproxy.edits.file import (
    MAX_CHARACTERS,
    MAX_NAMES,
    Edit,
    Key,
    Kind,
    composed,
    key_of,
    typed_words,
    written,
)
from dcproxy.edits.paths import NO_TOPIC
from dcproxy.edits.topics import MOST_PINS, Edits
from dcproxy.edits.writing import Change
from dcproxy.errors import InputError

Plan = tuple[list[Change], str]
"""The changes, and a description for the editor."""


class _Action(Struct, tag=str.lower, tag_field="action", kw_only=True):
    phrase: bool = False
    """The topic is a phrase of the hits, and no category."""

    def check(self, before: Edits, after: Edits) -> None:
        """Refuse the action if it would end elsewhere than asked, because earlier edits apply to it too."""


class _OnTopic(_Action):
    path: CategoryPath

    def subject(self, outline: Outline) -> CategoryPath:
        """The topic as the file names it. A phrase goes by its name alone, which reaches it anywhere."""
        path, paths = self.path, outline.edits.paths
        if not path or not (self.phrase or path in outline):
            raise InputError(f"there is no topic “{written(path)}” now")
        if not self.phrase:
            return outline.filed(path)
        alone = paths.original(path[-1:])
        return paths.original(outline.filed(path)) if paths.is_category(alone) else alone


class Hide(_OnTopic):
    def plan(self, outline: Outline) -> Plan:
        return [Change("hide", self.subject(outline), ())], f"Hid “{self.path[-1]}”"


class Dissolve(_OnTopic):
    def plan(self, outline: Outline) -> Plan:
        return [Change("dissolve", self.subject(outline), ())], f"Dissolved “{self.path[-1]}”"


class Rename(_OnTopic):
    name: str

    def plan(self, outline: Outline) -> Plan:
        """The earlier names stay in the list, so that links made under any of them go on working."""
        path, subject, name = self.path, self.subject(outline), composed(" ".join(self.name.split()))
        if not name:
            raise InputError("type a name")
        _check_name((*path[:-1], name), outline)
        if len(sibling := outline.nearest((*path[:-1], name))) == len(path) and sibling != path:
            raise InputError(f"there is already a topic “{written(sibling)}”; merge the two instead")
        earlier = [each for each in outline.edits.paths.all_names(subject)[-1][1:] if each != name]
        change = _change("rename", subject, (*earlier, name)[-MAX_NAMES:], outline)
        return [change], f"Renamed “{path[-1]}” to “{name}”"


class Merge(_OnTopic):
    target: CategoryPath

    def plan(self, outline: Outline) -> Plan:
        change = _merging(self.subject(outline), outline.filed(typed_path(self.target)), outline)
        return [change], f"Merged “{self.path[-1]}” into “{written(self.target)}”"

    def check(self, before: Edits, after: Edits) -> None:
        if self.phrase:
            return
        shown = [(before.shown(each), after.shown(each)) for each in {*before.touched, *after.touched}]
        for was, now in (*shown, *((path, after.pins.get(hit, ())) for hit, path in before.pins.items())):
            old, new, depth = key_of(was), key_of(now), len(self.path)
            if not (self._may_end(old[depth:], new) if old[:depth] == key_of(self.path) else new == old):
                effect = "leave something in" if new == old else f"put “{written(was)}” in"
                raise InputError(
                    f"with an earlier edit, this would {effect} “{written(now) or 'Other'}”; "
                    "remove that edit, or rename the topic first"
                )

    def _may_end(self, below: Key, end: Key) -> bool:
        """A subtopic may follow its namesake in the target, which an earlier edit sent elsewhere."""
        return bool(below) or end == key_of(self.target)


class Move(Merge):
    """Puts a topic under another, or at the top. In the file it is a merge into a path that no topic has."""

    def plan(self, outline: Outline) -> Plan:
        subject, parent, name = self.subject(outline), typed_path(self.target), self.path[-1]
        _check_name((*parent, name), outline)
        if len(there := outline.nearest((*parent, name))) > len(parent):
            raise InputError(f"there is already a topic “{written(there)}”")
        place = outline.edits.paths.original((*outline.filed(parent), name))
        is_back = outline.edits.paths.merges.get(place) == subject  # That takes the earlier move out.
        change = _change("merge", place, None, outline) if is_back else _merging(subject, place, outline)
        return [change], f"Moved “{name}” to {f'“{written(parent)}”' if parent else 'the top level'}"

    def _may_end(self, below: Key, end: Key) -> bool:
        return end == (*key_of((*self.target, self.path[-1])), *below)


class Words(_Action):
    """Gives a topic words. This is also how a topic is added, or split off another."""

    topic: CategoryPath | str
    """A path, or one as it was typed."""
    text: str
    known: tuple[str, ...] = ()
    """The words that the editor saw. Any others that the topic has by now stay."""

    @property
    def path(self) -> CategoryPath:
        return typed_path(typed_names(self.topic) if isinstance(self.topic, str) else self.topic)

    def plan(self, outline: Outline) -> Plan:
        if not self.path:
            raise InputError("type the topic's name")
        category, shown = category_for(self.path, outline)
        kept = (word for word in words_of(self.path, outline) if word not in self.known)
        words = tuple(dict.fromkeys((*kept, *typed_words(self.text))))
        if not words and not self.known:
            raise InputError("type a few words, with commas between them")
        done = "Changed the words of" if shown in outline else "Added"
        return [_change("words", category, words or None, outline)], f"{done} “{written(shown)}”"


class Pin(_Action):
    hits: Annotated[list[Hit], Meta(min_length=1)]
    target: CategoryPath

    def plan(self, outline: Outline) -> Plan:
        target = outline.filed(typed_path(self.target)) or NO_TOPIC
        changes = [Change("pin", (hit.id.strip(),), target, title_of(hit)) for hit in self.hits]
        return changes, f"Moved {documents(self.hits)} to “{written(self.target) or 'Other'}”"

    def check(self, before: Edits, after: Edits) -> None:
        if self.target:
            _check_shown(self.target, after.pins.get(self.hits[0].id.strip(), ()))
        if len(after.pins) > max(MOST_PINS, len(before.pins)):
            raise InputError(
                f"at most {MOST_PINS:,} documents can be moved one by one, and this would make "
                f"{len(after.pins):,}; teach them instead, or give their topic words"
            )


class Remove(_Action):
    """Takes a line out of the edits file."""

    kind: Kind
    subject: CategoryPath

    def plan(self, outline: Outline) -> Plan:
        kind, subject, paths = self.kind, self.subject, outline.edits.paths
        known_as = subject if kind == "pin" else paths.named(paths.original(subject))
        return [Change(kind, subject, None)], f"Removed the edit ({kind}) of “{written(known_as)}”"


Action = Rename | Merge | Move | Hide | Dissolve | Words | Pin | Remove


def category_for(topic: CategoryPath, outline: Outline) -> tuple[CategoryPath, CategoryPath]:
    """A topic that may be new: its path in the model, and as it will be shown."""
    _check_name(topic, outline)
    _check_shown(topic, shown := outline.edits.shown(category := outline.in_model(topic)))
    return category, shown


def words_of(topic: CategoryPath, outline: Outline) -> tuple[str, ...]:
    edit = _listed("words", outline.in_model(topic), outline.edits)
    return edit.target if edit else ()


def _check_shown(asked: CategoryPath, shown: CategoryPath) -> None:
    """Refuse a new topic whose name an earlier edit has taken away."""
    if key_of(asked) != key_of(shown) and (shown or key_of(asked) != NO_TOPIC):
        raise InputError(
            f"an earlier edit shows “{written(asked)}” as “{written(shown) or 'Other'}”; "
            "remove that edit, or choose another name"
        )


def typed_path(path: CategoryPath) -> CategoryPath:
    """A path that may be new, in the one spelling that its id is made from."""
    if len(path) > MAX_NAMES or not all(0 < len(name.strip()) <= MAX_CHARACTERS for name in path):
        raise InputError(
            f"a path has up to {MAX_NAMES} names of 1 to {MAX_CHARACTERS} characters, none empty"
        )
    return tuple(composed(name.strip()) for name in path)


def _check_name(path: CategoryPath, outline: Outline) -> None:
    """Refuse a second `Other` at the top level."""
    if key_of(path[:1]) == NO_TOPIC and not outline.nearest(path[:1]):
        raise InputError("“Other” stands for the documents that have no topic; choose another name")


def _merging(subject: CategoryPath, target: CategoryPath, outline: Outline) -> Change:
    if not target or key_of(target[: len(subject)]) == key_of(subject):
        raise InputError("a topic cannot go into itself")
    return _change("merge", subject, target, outline)


def _change(kind: Kind, subject: CategoryPath, target: tuple[str, ...] | None, outline: Outline) -> Change:
    edit = _listed(kind, subject, outline.edits)
    return Change(kind, edit.subject if edit else subject, target)


def _listed(kind: Kind, subject: CategoryPath, edits: Edits) -> Edit | None:
    """The file's last such edit. A person may have written it under the topic's new name."""
    given = reversed(edits.listed.of(kind))
    return next(
        (each for each in given if key_of(edits.paths.original(each.subject)) == key_of(subject)), None
    )
