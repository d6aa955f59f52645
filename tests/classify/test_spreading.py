import random
from collections import Counter

import pytest

from dcproxy.classify.spreading import spread_ranks
from dcproxy.contracts.answer import Answer, Hit, Node, Other


def spread(topics, count):
    """`topics` has a letter for each hit. `b` lies under `a`, and `-` is no topic."""

    def node(name, *children):
        own = [str(rank) for rank, topic in enumerate(topics) if topic == name]
        return Node(name, name, (name,), len(own), own, list(children))

    other = node("-")
    answer = Answer("", len(topics), [node("a", node("b")), node("c")], Other(other.count, other.hits), [])
    return spread_ranks([Hit(str(rank)) for rank in range(len(topics))], answer, count)


@pytest.mark.parametrize(
    ("topics", "count", "ranks"),
    [("aaacab", 4, [0, 3, 5, 1]), ("---cc", 3, [0, 3, 1]), ("cc", 5, [0, 1]), ("", 5, [])],
)
def test_topics_take_turns(topics, count, ranks):
    assert spread(topics, count) == ranks


@pytest.mark.parametrize("seed", range(20))
def test_no_topic_gets_a_further_hit_while_another_waits(seed):
    chance = random.Random(seed)
    topics, count = chance.choices("aaabc-", k=chance.randint(1, 30)), chance.randint(1, 30)
    ranks = spread(topics, count)
    assert len(set(ranks)) == min(count, len(topics))
    assert ranks == spread(topics, 30)[:count]
    taken = Counter(topics[rank] for rank in ranks)
    assert all(taken[topic] >= min(topics.count(topic), max(taken.values()) - 1) for topic in topics)
