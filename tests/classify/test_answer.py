import random
from collections import Counter

import pytest

from dcproxy.classify.answer import assemble
from dcproxy.classify.rollup import roll_up
from dcproxy.contracts.answer import Placement, node_id


def answer_for(paths, max_groups=20):
    return assemble(
        "hash", [Placement(str(number), path, 1.0) for number, path in enumerate(paths)], max_groups
    )


def walk(nodes, above=()):
    for node in nodes:
        yield node, above
        yield from walk(node.children, node.path)


@pytest.mark.parametrize("seed", range(60))
def test_the_tree_keeps_the_contract(seed):
    dice = random.Random(seed)
    paths = [tuple(dice.choices("ABCD", k=dice.randint(0, 5))) for _ in range(dice.randint(0, 150))]
    max_groups = dice.randint(1, 25)
    answer = answer_for(paths, max_groups)
    nodes = list(walk(answer.tree))
    shown = [hit for node, _ in nodes for hit in node.hits] + answer.other.hits
    assert sorted(map(int, shown)) == list(range(len(paths)))
    assert (answer.window, answer.other.count) == (len(paths), len(answer.other.hits))
    assert sum(bool(node.hits) for node, _ in nodes) <= max_groups
    assert [hit.path for hit in answer.hits] == paths
    for node, above in nodes:
        assert node.count == len(node.hits) + sum(child.count for child in node.children)
        assert node.hits or len(node.children) > 1
        assert node.path == (*above, *node.label.split(" > "))
        assert node.id == node_id(node.path)
        assert all(paths[int(hit)][: len(node.path)] == node.path for hit in node.hits)


def plain_roll_up(paths, max_groups):
    sizes = Counter(filter(None, paths))
    while len(sizes) > max_groups:
        path = min(sizes, key=lambda path: (sizes[path], -len(path), path))
        size, target = sizes.pop(path), path[:-1]
        while target and all(other[: len(target)] != target for other in sizes):
            target = target[:-1]
        if target:
            sizes[target] += size
    return set(sizes)


@pytest.mark.parametrize("seed", range(60))
def test_the_groups_are_those_of_a_plain_statement_of_the_rule(seed):
    dice = random.Random(seed)
    paths = [tuple(dice.choices("ABC", k=dice.randint(0, 5))) for _ in range(dice.randint(0, 80))]
    max_groups = dice.randint(1, 25)
    assert set(roll_up(paths, max_groups)) - {()} == plain_roll_up(paths, max_groups)


def test_small_groups_roll_up_and_large_ones_stay():
    answer = answer_for([("A", "B", "C")] * 9 + [("A", "D", "E"), ("A", "D", "F"), ("A", "D", "G")], 2)
    (top,) = answer.tree
    assert [(node.label, node.count) for node in (top, *top.children)] == [("A", 12), ("B > C", 9), ("D", 3)]


def test_ids_never_change_since_links_hold_them():
    assert node_id(("Science", "Biology")) == "7e27d453b048"
    assert node_id(("A > B",)) != node_id(("A", "B"))


def test_groups_never_move_up_to_a_heading_and_subtopics_make_room_for_senses():
    places = [("Places", "Europe"), ("Places", "Asia")]
    assert roll_up([*places, *[("Music",)] * 3], 2)[:2] == [("Places",)] * 2
    assert () in roll_up([*places, *[("Music",)] * 3], 2, 1, ["Places"])[:2]
    paths = [("Film",)] * 2 + [("Music", "Jazz")] * 3 + [("Music", "Rock")] * 3
    assert set(roll_up(paths, 2)) == {(), ("Music", "Jazz"), ("Music", "Rock")}
    assert set(roll_up(paths, 2, 2)) == {("Film",), ("Music",)}
