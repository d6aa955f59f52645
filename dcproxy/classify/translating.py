"""Puts an answer's labels into the reader's language."""

from msgspec.structs import replace

from dcproxy.contracts.answer import Answer, Node
from dcproxy.model.model import Model


def translate(answer: Answer, model: Model, language: str | None) -> Answer:
    """The answer with its labels in `language`, a tag such as `de` or `pt-BR`. `answer` is not changed.

    Ids and paths stay. So does a name that the model lacks in that language, or that an edit replaced.
    """
    if not (rows := model.translations.rows(language or "")):
        return answer

    def translated(node: Node, above: int) -> Node:
        # A chain of single children is one node, whose label has every name below its parent's.
        names, label = node.path[above:], node.label
        if label == " > ".join(names):
            categories = (model.tree.find(node.path[: above + at + 1]) for at in range(len(names)))
            found = ["" if each is None else model.translations.name(each, rows) for each in categories]
            label = " > ".join(other or name for other, name in zip(found, names, strict=True))
        children = [translated(child, len(node.path)) for child in node.children]
        return replace(node, label=label, children=children)

    return replace(answer, tree=[translated(node, 0) for node in answer.tree])
