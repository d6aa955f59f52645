"""Changes single edits in the text of an edits file, and leaves its comments, order and layout alone."""

import json
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import yaml

from dcproxy.contracts.answer import CategoryPath
from dcproxy.edits.file import (
    LISTS,
    Key,
    Kind,
    compose,
    entries,
    identity,
    parse_edits,
    read_edit,
    sections,
    written,
)
from dcproxy.errors import ConfigError

_Entry = tuple[yaml.Node, yaml.Node]
_LABEL = re.compile(r"  #: ([^\r\n]*)")
_LABEL_CHARACTERS = 80
_LINE_END = re.compile(r"\r\n|\r|\n|\Z")


class Change(NamedTuple):
    """An edit to add or replace. With None for its target, an edit to remove."""

    kind: Kind
    subject: CategoryPath
    target: tuple[str, ...] | None
    label: str = ""
    """Says what a pinned id stands for. It is saved as a comment, which goes when the edit does."""

    @property
    def key(self) -> Key:
        return identity(self.kind, self.subject)


def changed(text: str, changes: Sequence[Change], file: str) -> str:
    """The new text. It is read back, so a layout that this module misjudges is refused and not spoilt."""
    before = _targets(text, file)
    needed = {each.key: each for each in changes if before.get(each.key) != each.target}
    if not needed:
        return text
    wanted = before | {key: each.target for key, each in needed.items()}
    for group in _by_kind(each for each in needed.values() if each.target is not None):
        parse_edits(_new_section(group, "\n"), "the change")  # Says what is wrong with a name.
    try:
        new = _rewritten(text, needed, before)
        if _targets(new, file) == {key: target for key, target in wanted.items() if target is not None}:
            return new
    except (ConfigError, yaml.YAMLError):
        pass
    raise ConfigError(f"{file}: its layout leaves no safe way to make this change; make it by hand")


def inverse(text: str, changes: Sequence[Change], file: str) -> list[Change]:
    """What takes the changes back, after they are made to this text."""
    targets = _targets(text, file)
    return [each._replace(target=targets.get(each.key)) for each in changes]


def label_on(line: str) -> str:
    """The label that was saved with the edit on this line."""
    found = _LABEL.search(line)
    return found[1] if found else ""


@lru_cache(2)
def _targets(text: str, file: str) -> dict[Key, tuple[str, ...]]:
    return {identity(each.kind, each.subject): each.target for each in parse_edits(text, file).edits}


def _by_kind(changes: Iterable[Change]) -> list[list[Change]]:
    groups: dict[Kind, list[Change]] = {}
    for each in changes:
        groups.setdefault(each.kind, []).append(each)
    return list(groups.values())


def _rewritten(text: str, changes: dict[Key, Change], present: Container[Key]) -> str:
    """A file may hold one edit several times. The first is the one to change, and the others go."""
    found = list(_matching(text, {key: each for key, each in changes.items() if key in present}))
    firsts = {change: entry for change, _, entry in reversed(found)}
    for change, section, entry in reversed(found):  # From the end, so that the other positions hold.
        stays = change.target is not None and entry is firsts[change]
        text = _replaced(text, entry, change) if stays else _without(text, section, entry)
    for group in _by_kind(each for key, each in changes.items() if key not in present):
        text = _added(text, group)
    return text


def _matching(text: str, changes: dict[Key, Change]) -> Iterator[tuple[Change, yaml.Node, _Entry]]:
    kinds = {each.kind for each in changes.values()}
    for kind, _, section in sections(compose(text)) if kinds else ():
        for entry in entries(kind, section) if kind in kinds else ():
            if change := changes.get(identity(kind, read_edit(kind, *entry).subject)):
                yield change, section, entry


def _replaced(text: str, entry: _Entry, change: Change) -> str:
    key, value = entry
    start, end = key.end_mark.index, _end(text, value)
    notes = "".join(f"  {comment}" for comment in _comments(text, key, value))
    if value.start_mark.line == key.start_mark.line and not notes:
        return text[: value.start_mark.index] + _value(change) + text[end:]
    return f"{text[:start]}: {_value(change)}{notes}{text[end:]}"


def _added(text: str, changes: list[Change]) -> str:
    """The changes are of one kind."""
    root, change, newline = compose(text), changes[0], "\r\n" if "\r\n" in text else "\n"
    own = [(heading, section) for kind, heading, section in sections(root) if kind == change.kind]
    line = ", ".join(map(_entry, changes))
    if not own and root and _is_flow(root):
        return _in_brackets(text, root, f'"{change.kind}": {_bracketed(change, line)}')
    if not own:
        return text + newline * (text[-1:] not in "\r\n") + _new_section(changes, newline)
    heading, section = own[-1]
    start, end = section.start_mark.index, _end(text, section)
    if _is_flow(section) and isinstance(section, yaml.SequenceNode) == (change.kind in LISTS):
        return _in_brackets(text, section, line)
    if section.value and isinstance(section, yaml.CollectionNode):
        column = section.start_mark.column
    elif entries(change.kind, section):  # One hidden topic, with no list around it.
        return f"{text[:start]}[{text[start:end]}, {line}]{text[end:]}"
    elif root and _is_flow(root):
        return text[:start] + _bracketed(change, line) + text[end:]
    else:
        text, end, column = text[:start] + text[end:], start, heading.start_mark.column + 2
    end = _line_end(text, end)
    return text[:end] + _block(changes, newline + " " * column) + text[end:]


def _in_brackets(text: str, collection: yaml.Node, line: str) -> str:
    if not collection.value:
        place = collection.start_mark.index + 1
        return text[:place] + line + text[place:]
    place = _end(text, _children(collection)[-1])
    return f"{text[:place]}, {line}{text[place:]}"


def _without(text: str, section: yaml.Node, entry: _Entry) -> str:
    """A comment on the entry's lines stays."""
    before, after = text[: entry[0].start_mark.index], text[_end(text, entry[1]) :]
    notes = "  ".join(_comments(text, *entry))
    if label := _LABEL.match(after):
        after = after[label.end() :]
    if _is_flow(section):
        if comma := re.match(r"\s*,[ \t]*", after):
            after = after[comma.end() :]
        elif not re.search(r"#.*\Z", before.rstrip()):
            before = re.sub(r",\s*\Z", "", before)
    elif isinstance(section, yaml.SequenceNode):
        before = before.rstrip(" ").removesuffix("-")
    rest = _line_end(after, 0)
    if notes or after[:rest].strip() or before.rstrip(" ")[-1:] not in "\r\n":
        return before + notes + (after if notes or before[-1:] != " " else after.lstrip(" "))
    return before.rstrip(" ") + _LINE_END.sub("", after[rest:], count=1)


def _comments(text: str, key: yaml.Node, value: yaml.Node) -> list[str]:
    """Those within an entry of several lines."""
    scalars = sorted({*_scalars(key), *_scalars(value)}, key=lambda each: each.start_mark.index)
    ends = [*(each.start_mark.index for each in scalars[1:]), _end(text, value)]
    gaps = (text[each.end_mark.index : end] for each, end in zip(scalars, ends, strict=True))
    return [comment for gap in gaps for comment in re.findall(r"#[^\r\n]*", gap)]


def _scalars(node: yaml.Node) -> list[yaml.Node]:
    return [node] if isinstance(node, yaml.ScalarNode) else list(node.value)


def _children(collection: yaml.Node) -> list[yaml.Node]:
    is_mapping = isinstance(collection, yaml.MappingNode)
    return [value for _, value in collection.value] if is_mapping else list(collection.value)


def _end(text: str, node: yaml.Node) -> int:
    """YAML's own mark for the end of an indented block lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not _is_flow(node):
        node = _children(node)[-1]
    start: int = node.start_mark.index
    return start + len(text[start : node.end_mark.index].rstrip())


def _line_end(text: str, position: int) -> int:
    return next(_LINE_END.finditer(text, position)).start()


def _is_flow(node: yaml.Node) -> bool:
    """Whether it is written in brackets or braces."""
    return isinstance(node, yaml.CollectionNode) and bool(node.flow_style)


def _new_section(changes: list[Change], newline: str) -> str:
    return f"{changes[0].kind}:{_block(changes, newline + '  ')}{newline}"


def _block(changes: list[Change], before: str) -> str:
    """A line for each, with `before` in front of it."""
    lines = []
    for each in changes:
        label = "".join(filter(str.isprintable, " ".join(each.label.split())))[:_LABEL_CHARACTERS]
        lines.append(f"{before}{'- ' * (each.kind in LISTS)}{_entry(each)}{label and f'  #: {label}'}")
    return "".join(lines)


def _bracketed(change: Change, line: str) -> str:
    return f"[{line}]" if change.kind in LISTS else f"{{{line}}}"


def _entry(change: Change) -> str:
    key = _quoted(change.subject[0]) if change.kind == "pin" else _path(change.subject)
    return key if change.kind in LISTS else f"{key}: {_value(change)}"


def _value(change: Change) -> str:
    target = change.target or ()
    if change.kind == "words":
        return f"[{', '.join(map(_quoted, target))}]"
    if change.kind != "rename":
        return _path(target)
    names = ", ".join(_path((name,)) for name in target)
    return names if len(target) == 1 and ">" not in names else f"[{names}]"


def _path(path: CategoryPath) -> str:
    if any(">" in name for name in path):
        return f"[{', '.join(map(_quoted, path))}]"
    return _quoted(written(path))


def _quoted(text: str) -> str:
    """JSON's quoting is YAML's, but YAML also reads some invisible characters as line ends or spaces."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08X}" for each in quoted)
