import random

from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, node_id
from dcproxy.curate import outline
from dcproxy.curate.actions import Dissolve, Hide, Merge, Move, Rename, Words
from dcproxy.curate.outline import Outline
from dcproxy.edits.file import parse_edits
from dcproxy.edits.report import unmatched
from dcproxy.edits.writing import changed
from dcproxy.errors import DcproxyError
from tests.directories import CATS


def paths_of(nodes):
    return [path for node in nodes for path in (node.path, *paths_of(node.children))]


def test_any_actions_do_what_they_say_and_links_from_any_time_follow(model):
    plain, made = Engine(model, MethodSettings(), Registry()), 0
    for seed in range(60):
        rng, text, engine, links, worded = random.Random(seed), "", plain, {}, {}
        for step in range(10):
            tree = Outline(engine, [], [])
            if len(topics := paths_of(tree.nodes(()))) < 2:
                break
            links |= {each: each for each in topics}
            (path, target), name = rng.sample(topics, 2), f"Name {step}"
            action, new = rng.choice(
                [
                    (Rename(path, name), (*path[:-1], name)),
                    (Merge(path, target), target),
                    (Move(path, target), (*target, path[-1])),
                    (Move(path, (name,)), (name, path[-1])),
                    (Hide(path), None),
                    (Dissolve(path), None),
                    *[(Words((*target[: step % 4], name), f"word{step}"), path)] * 2,
                ]
            )
            try:
                after = changed(text, action.plan(tree)[0], "edits.yaml")
                edited = plain.edited(parse_edits(after, "edits.yaml"))
                action.check(engine.edits, edited.edits)
            except DcproxyError:
                continue

            def expected(old, path=path, new=new):
                return old if old[: len(path)] != path else new and (*new, *old[len(path) :])

            count, text, engine, made = len(engine.edits.listed.edits), after, edited, made + 1
            assert not unmatched([engine.edits], phrases=False), text
            now = set(paths_of(Outline(engine, [], []).nodes(())))
            leaves = {expected(each) for each in topics if model.tree.find(tree.in_model(each))}
            assert leaves - {None} <= now, text
            worded = {word: expected(each) for word, each in worded.items() if expected(each)}
            worded |= {action.text: action.topic} if isinstance(action, Words) else {}
            sent = engine.edits.worded([()] * len(worded), [Hit("", word) for word in worded])
            assert list(map(engine.edits.shown, sent)) == list(worded.values()), text
            links = {old: expected(each) for old, each in links.items() if expected(each) in now}
            if len(engine.edits.listed.edits) < count:
                links = {}  # A move back ends the links that were made in between.
            assert {old: engine.edits.topic(node_id(old)) or old for old in links} == links, text
    assert made > 500


def test_a_large_tree_opens_along_a_path_and_any_topic_can_be_found(model, monkeypatch):
    monkeypatch.setattr(outline, "_MOST_NODES", 4)
    tree = Outline(Engine(model, MethodSettings(exclude=["Games"]), Registry()), [], [])
    assert tree.is_large
    assert {len(path) for path in paths_of(tree.nodes(()))} == {1}
    assert [path for path in paths_of(tree.nodes(CATS[:2])) if len(path) == 3] == [CATS]
    assert tree.find("CATS anim")["paths"] == [CATS]
    assert tree.find("games")["paths"] == []
