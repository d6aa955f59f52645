"""Reads the edits file. Every value is text as it was typed, so `007` and `no` stay what they are."""

import json
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import yaml

from dcproxy.config.charset import read_small_text
from dcproxy.contracts.answer import CategoryPath
from dcproxy.edits.words import tokens_of
from dcproxy.errors import ConfigError, suggest
from dcproxy.text.names import lookup_key

MAX_BYTES = 4 << 20
MAX_NAMES = 32
MAX_CHARACTERS = 1000
MAX_WORDS = 2000
Key = tuple[str, ...]
"""A path without its letter case and spacing."""
_key_of_name = lru_cache(1 << 14)(lookup_key)
Kind = Literal["rename", "merge", "hide", "dissolve", "words", "pin"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LISTS = "hide", "dissolve"
"""The sections that are lists of paths. The others are mappings."""
_FORMS = {
    "rename": '"A > B": New name',
    "merge": '"A > B": "A > C"',
    "hide": '- "A > B"',
    "dissolve": '- "A > B"',
    "words": '"A > B": [one word, another]',
    "pin": '"hit id": "A > B"',
}
_SPACES = str.maketrans("\xa0\u2007\u202f", "   ")
"""Text from a web page has these for spaces, and YAML reads them as letters."""
_SMALL_FILE = 1 << 17
_SURROGATE_PAIR = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
"""A JSON writer escapes an emoji as two halves, which YAML does not join."""


class Edit(NamedTuple):
    kind: Kind
    subject: CategoryPath
    """The topic's path. For a pin, the hit's id alone."""
    target: tuple[str, ...]
    """The path to merge or pin into, a topic's words, or a renamed topic's names with the shown one last."""
    line: int


@dataclass(frozen=True)
class EditList:
    """The edits of one file, in its order."""

    edits: tuple[Edit, ...] = ()
    file: str = ""

    def of(self, kind: Kind) -> list[Edit]:
        return [edit for edit in self.edits if edit.kind == kind]

    def digest(self) -> bytes:
        """The same for files that differ only in comments and layout."""
        content = [(each.kind, each.subject, each.target) for each in self.edits]
        return blake2b(repr(content).encode()).digest()


NO_EDITS = EditList()


def read_edits(file: Path | None) -> EditList:
    return NO_EDITS if file is None else parse_edits(read_text(file), str(file))


def read_text(file: Path) -> str:
    try:
        return read_small_text(file, MAX_BYTES)
    except FileNotFoundError:
        raise ConfigError(f"{file}: there is no such edits file; an empty one will do") from None
    except (OSError, ValueError) as error:
        raise ConfigError(f"{file}: {getattr(error, 'strerror', error)}") from None


@lru_cache(1)
def parse_edits(text: str, file: str) -> EditList:
    """Remembers the last text, since a change on the page has one text read several times."""
    edits: dict[tuple[str, ...], Edit] = {}
    try:
        for kind, _, section in sections(compose(text)):
            for key, value in entries(kind, section):
                edit = read_edit(kind, key, value)
                if (earlier := edits.setdefault(identity(kind, edit.subject), edit)).target != edit.target:
                    raise _error_at(
                        key, f"{kind}: {written(edit.subject)!r} is already on line {earlier.line}"
                    )
    except yaml.MarkedYAMLError as error:
        last = max(len(text.rstrip().splitlines()), 1)  # YAML marks an unclosed bracket past the end.
        line = min(error.problem_mark.line + 1, last) if error.problem_mark else 1
        problem = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else error.problem
        if error.context_mark and error.context_mark.line + 1 != line:
            problem = f"{problem}, {error.context} that starts on line {error.context_mark.line + 1}"
        raise ConfigError(f"{file}:{line}: {problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise ConfigError(f"{file}:{line}: a control character is not valid YAML") from None
    except RecursionError:
        raise ConfigError(f"{file}: nested too deeply") from None
    return EditList(tuple(edits.values()), file)


@lru_cache(1 << 14)
def key_of(path: CategoryPath) -> Key:
    return tuple(map(_key_of_name, path))


def identity(kind: Kind, subject: CategoryPath) -> Key:
    """Equal for two edits that do the same kind of thing to the same topic or hit."""
    return (kind, *(subject if kind == "pin" else key_of(subject)))


class _FastLoader(yaml.composer.Composer, yaml.CBaseLoader):
    """Parses with libyaml, but nests the nodes in Python, where deep nesting is an error and not a crash."""

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)


def compose(text: str) -> yaml.Node | None:
    """The YAML nodes, whose marks are positions in `text`.

    Python's own parser is ten times slower than libyaml, but its errors are clearer.
    """
    text = _SURROGATE_PAIR.sub(_joined, text.translate(_SPACES))
    root: yaml.Node | None = yaml.compose(text, _FastLoader if len(text) > _SMALL_FILE else yaml.BaseLoader)
    return root


def _joined(halves: re.Match[str]) -> str:
    """One escape, padded to the same length by that of a NUL, which `_text` drops."""
    code = ord(json.loads(f'"{halves[0]}"'))
    return f"\\U{code:08X}\\0"


def sections(root: yaml.Node | None) -> list[tuple[Kind, yaml.Node, yaml.Node]]:
    """Each section's kind, heading and content. A heading may come twice, as when lines were appended."""
    if root is None or is_empty(root):
        return []
    if not isinstance(root, yaml.MappingNode):
        raise _error_at(root, f"expected the sections {', '.join(f'`{kind}:`' for kind in KINDS)}")
    found = []
    for heading, content in root.value:
        name = _text(heading).lower()
        if not (kind := next((kind for kind in KINDS if kind == name), None)):
            raise _error_at(heading, f"unknown section {name[:60]!r}; {suggest(name, KINDS)}")
        found.append((kind, heading, content))
    return found


def entries(kind: Kind, section: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    """Each edit's key and value. An item of a list is both."""
    if is_empty(section):
        return []
    if kind in LISTS and not isinstance(section, yaml.MappingNode):
        items = section.value if isinstance(section, yaml.SequenceNode) else [section]
        return [(item, item) for item in items]
    if kind not in LISTS and isinstance(section, yaml.MappingNode):
        return list(section.value)
    raise _error_at(section, f"{kind}: expected lines of the form `{_FORMS[kind]}`")


def read_edit(kind: Kind, key: yaml.Node, value: yaml.Node) -> Edit:
    subject = (_text(key),) if kind == "pin" else _path(key)
    if kind not in LISTS and is_empty(value):
        raise _error_at(key, f"{kind}: {written(subject)!r} lacks its value, as in `{_FORMS[kind]}`")
    if kind == "rename":
        target = tuple(_new_name(each, subject) for each in _items(value))
    elif kind == "words":
        target = _words(value)
    else:
        target = () if kind in LISTS else _path(value)
    return Edit(kind, subject, target, key.start_mark.line + 1)


def is_empty(node: yaml.Node) -> bool:
    return not node.value or (
        isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("~", "null")
    )


def written(path: CategoryPath) -> str:
    return " > ".join(path)


def _path(node: yaml.Node) -> CategoryPath:
    """`A > B`, or the list `[A, B]` when a name holds a `>`."""
    if isinstance(node, yaml.SequenceNode):
        path = tuple(map(_text, _items(node)))
    else:
        path = tuple(name.strip() for name in _text(node).split(">"))
    if not path or not all(path) or len(path) > MAX_NAMES:
        raise _error_at(node, f"a path has 1 to {MAX_NAMES} names, and none of them is empty")
    return tuple(map(composed, path))


def composed(name: str) -> str:
    """Keyboards give an accented letter as one character or as two, and an id depends on which."""
    return unicodedata.normalize("NFC", name)


def typed_words(text: str) -> tuple[str, ...]:
    """The words of a line that has commas between them."""
    words = (" ".join(each.split()) for each in re.split(r"[,;\n\uff0c\u3001\u060c]", text))
    return tuple(dict.fromkeys(filter(None, words)))


def _words(node: yaml.Node) -> tuple[str, ...]:
    is_list = isinstance(node, yaml.SequenceNode)
    words = tuple(map(_text, _items(node, MAX_WORDS))) if is_list else typed_words(_text(node))
    for word in words or (",",):
        if not tokens_of(word):
            raise _error_at(node, f"words: {word[:60]!r} has no letter or digit")
    return words


def _new_name(node: yaml.Node, subject: CategoryPath) -> str:
    """People also write the whole new path."""
    *parent, name = _path(node)
    if parent and key_of(tuple(parent)) != key_of(subject[:-1]):
        raise _error_at(node, "rename: give the new name alone, without `>`; `merge` moves a topic")
    return name


def _items(node: yaml.Node, most: int = MAX_NAMES) -> list[yaml.Node]:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if len(items) > most:
        raise _error_at(node, f"a list has more than {most} items")
    return items


def _text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _error_at(node, "expected text; put it in quotes if it holds `:` or brackets")
    if not 0 < len(text := str(node.value).replace("\0", "").strip()) <= MAX_CHARACTERS:
        raise _error_at(node, f"expected text of 1 to {MAX_CHARACTERS} characters")
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise _error_at(node, "an escape stands for half of a character")
    return text


def _error_at(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
