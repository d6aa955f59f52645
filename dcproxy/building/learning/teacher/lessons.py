"""The three things that the teacher is asked to do."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dcproxy.building.learning.fitting import SURE, Sorting
from dcproxy.building.learning.groups import Grouping
from dcproxy.building.learning.sample import excerpt
from dcproxy.building.learning.teacher import prompts
from dcproxy.building.learning.teacher.ledger import BYTES_PER_TOKEN, BadReply, Ledger, Question
from dcproxy.building.learning.teacher.replies import read_labels, read_topics
from dcproxy.config.build import TeacherSettings
from dcproxy.console.progress import Progress
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Listing
from dcproxy.contracts.given import Ids
from dcproxy.errors import InputError
from dcproxy.files.download import public_name

_CHARACTERS_SENT = 300
"""Of any one document."""
MENDINGS = 2
_CHARACTERS_FOR_WRITING, _MOST_FOR_WRITING = 180, 700
_FEWEST_TOPICS, _MOST_TOPICS = 5, 140
_GROUPS_SHOWN, _TOPICS_SHOWN, _SAMPLES_SHOWN = 30, 20, 8
_LABELLED_AT_ONCE, _TOKENS_PER_LABEL = 60, 60
# So many calls stay for asking again.
_SPARE_CALLS = 2
# A reply whose departments agree with the fit's less often than this, or than chance, is no labelling.
_LEAST_AGREEMENT = 0.15


class Teacher:
    def __init__(
        self, settings: TeacherSettings, out: Path, run: str, grouping: Grouping, progress: Progress
    ) -> None:
        """It first says what will be sent."""
        folder = settings.folder or out.resolve().with_name(f".{out.resolve().name}.teacher")
        goes = f"be sent to {public_name(settings.url)}" if settings.url else f"be written to {folder}"
        progress(
            f"The topics' names, and the first {_CHARACTERS_SENT} characters of sampled documents, "
            f"will {goes}: at most {settings.calls} requests and about {settings.tokens:,} tokens in all"
        )
        self._ledger = Ledger(folder, run, settings, progress)
        self._settings, self._hits, self._grouping = settings, grouping.hits, grouping
        self._reply_tokens = settings.context_tokens // 3
        self._room = (settings.context_tokens - self._reply_tokens) * BYTES_PER_TOKEN - 3000
        """Bytes for a question's data."""

    def finish(self) -> None:
        """The copy of what was sent to a URL is only kept for a run that breaks off."""
        if self._settings.url:
            shutil.rmtree(self._ledger.folder, ignore_errors=True)

    def write(self, total: int, count: int | None) -> list[Category]:
        """Each cluster shows some documents, so that small subjects are seen too."""
        members = [group.members for group in self._grouping.groups]
        varied = [each for own in members for each in own[:3].tolist()]
        order = list(dict.fromkeys([*varied, *range(len(self._hits))]))[:_MOST_FOR_WRITING]
        texts = _within(self._room, (excerpt(self._hits[each], _CHARACTERS_FOR_WRITING) for each in order))
        count = count or int(np.clip(0.8 * len(self._hits) ** 0.6, _FEWEST_TOPICS, _MOST_TOPICS))
        count = min(count, max(self._reply_tokens // 100, 2))
        data = {"total": total, "topics": count, "documents": sorted(texts, key=lambda text: text[::-1])}

        def read(data: dict[str, Any], reply: str) -> list[Category]:
            ours = {excerpt(hit, _CHARACTERS_FOR_WRITING) for hit in self._hits}
            if 4 * len(ours.intersection(data["documents"])) < len(data["documents"]):
                raise InputError(
                    "the teacher's folder holds requests about other documents; give an empty one"
                )
            return read_topics(reply, "\n".join(data["documents"]), {}, fewest=max(data["topics"] // 4, 2))

        if replies := self._ledger.ask({"write": Question(prompts.WRITE, data, self._reply_tokens)}, read):
            return replies[0]
        self.finish()
        raise InputError("the teacher gave no usable taxonomy; try a stronger model, or go without --teacher")

    def mend(
        self, number: int, paths: Sequence[CategoryPath], sorting: Sorting, may_add: bool
    ) -> list[Category]:
        """New topics, and more words for existing ones."""
        known, unsure = _written(paths), sorting.confidences < SURE
        groups = [group.members[unsure[group.members]] for group in self._grouping.groups]
        groups = sorted((each for each in groups if len(each) >= 3), key=len, reverse=True)[:_GROUPS_SHOWN]
        topics = sorted(sorting.members().items(), key=lambda topic: -unsure[topic[1]].sum())[:_TOPICS_SHOWN]
        room = (self._room - len(str(list(known)).encode())) // 2
        uncovered = _within(room, ({"size": len(own), "samples": self._samples(own)} for own in groups))
        mixed = _within(
            room, ({"topic": " > ".join(path), "samples": self._samples(own)} for path, own in topics)
        )
        data = {"taxonomy": list(known), "may_add": may_add, "uncovered": uncovered, "mixed": mixed}

        def read(data: dict[str, Any], reply: str) -> list[Category]:
            return read_topics(reply, str([data["uncovered"], data["mixed"]]), known, fewest=0)

        question = Question(prompts.MEND, data, self._reply_tokens)
        replies = self._ledger.ask({f"mend{number}": question}, read) if groups and room > 0 else []
        return [each for reply in replies for each in reply if may_add or each.path in paths]

    def label(self, paths: Sequence[CategoryPath], sorting: Sorting) -> list[Listing]:
        """Documents from the less sure half of the sample, with the topics that the teacher gives them."""
        known = _written(paths)
        topics = {str(number): each for number, each in enumerate(known, 1)}
        doubtful = np.flatnonzero(sorting.confidences <= np.median(sorting.confidences))
        doubtful = doubtful[sorting.confidences[doubtful] < 0.9].tolist()
        shown = [excerpt(hit, _CHARACTERS_SENT) for hit in self._hits]
        room, questions = self._room - len(str(topics).encode()), {}
        for number in range(1, self._settings.calls - 1 - MENDINGS - _SPARE_CALLS + 1):
            texts = _within(room, (shown[each] for each in doubtful[:_LABELLED_AT_ONCE]))
            if texts:
                del doubtful[: len(texts)]
                data = {"topics": topics, "documents": {str(at): text for at, text in enumerate(texts, 1)}}
                reply_tokens = min(_TOKENS_PER_LABEL * _LABELLED_AT_ONCE, self._reply_tokens)
                questions[f"label{number}"] = Question(prompts.LABEL, data, reply_tokens)
        by_text = {text: each for each, text in enumerate(shown)}

        def read(data: dict[str, Any], reply: str) -> dict[int, CategoryPath]:
            said = read_labels(data, reply).items()
            labels = {
                by_text[text]: known[topic] for text, topic in said if text in by_text and topic in known
            }
            agreed = sum(sorting.paths[each][:1] == path[:1] for each, path in labels.items())
            if agreed < _LEAST_AGREEMENT * len(labels) or len(set(labels.values())) == 1 < len(labels) // 10:
                raise BadReply("its labels do not fit the documents")
            return labels

        labels = [pair for reply in self._ledger.ask(questions, read) for pair in reply.items()]
        return [
            Listing(path, self._hits[each].title, self._hits[each].snippet) for each, path in sorted(labels)
        ]

    def _samples(self, members: Ids) -> list[str]:
        return [excerpt(self._hits[each], _CHARACTERS_FOR_WRITING) for each in members[:_SAMPLES_SHOWN]]


def _written(paths: Iterable[CategoryPath]) -> dict[str, CategoryPath]:
    return {" > ".join(path): path for path in paths}


def _within(room: int, entries: Iterable[Any]) -> list[Any]:
    """The first entries that fit into so many bytes."""
    kept = []
    for entry in entries:
        if (room := room - len(str(entry).encode()) - 8) < 0:
            break
        kept.append(entry)
    return kept
