"""Picks a few hits that cover a search's topics, such as the passages to give a language model."""

from collections import Counter
from collections.abc import Sequence

from dcproxy.classify.answer import walk
from dcproxy.contracts.answer import Answer, Hit


def spread_ranks(hits: Sequence[Hit], answer: Answer, count: int) -> list[int]:
    """The ranks of at most `count` hits: each topic's best, then each one's second best, and so on.

    Within a round the hits keep their order. Those under no topic share one turn.
    """
    topics = {hit: node.id for node in walk(answer.tree) for hit in node.hits}
    taken, rounds = Counter[str | None](), []
    for hit in hits:
        rounds.append(taken[topics.get(hit.id)])
        taken[topics.get(hit.id)] += 1
    return sorted(range(len(hits)), key=rounds.__getitem__)[:count]
