"""The contracts of groupers and namers, tried on a few model-written hits."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dcproxy.building.loading import build_configured
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.root import Config
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category
from dcproxy.model.model import Model
from dcproxy.testing.base import PluginContract

_TITLES = [
    *(f"Tower crane {each}" for each in ("hire", "safety", "rigging", "inspection")),
    *(f"Sandhill crane {each}" for each in ("migration", "nests", "chicks", "wetlands")),
]
_PLAIN = Search("crane", [Hit(title, title) for title in _TITLES])
_ODD_HITS = [
    Hit("empty"),
    Hit("signs", "\0 ?! 猫 🐆"),
    Hit("long", "crane " * 3000),
    Hit("twin", "crane " * 3000),
]
_ODD = [Search("", _ODD_HITS[:1]), Search("", _ODD_HITS), Search("crane", [*_PLAIN.hits, *_ODD_HITS])]


class _TopicsContract(PluginContract):
    _setting: str

    def test_two_plain_senses_become_two_topics(self, tmp_path: Path) -> None:
        topics = [set(node.hits) for node in self._engine(tmp_path).classify(_PLAIN).tree]
        assert sorted(topics, key=min) == [set(_TITLES[4:]), set(_TITLES[:4])]

    def test_odd_searches_get_an_equal_answer_in_any_thread(self, tmp_path: Path) -> None:
        engine, searches = self._engine(tmp_path), [_PLAIN, *_ODD] * 3
        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(engine.classify, searches))
        assert answers == list(map(engine.classify, searches)), "equal input must give an equal answer"

    def _engine(self, folder: Path) -> Engine:
        registry = self._registry()
        build_configured([Category(("Anything",))], folder / "model", Config(), registry)
        method = MethodSettings.model_validate({"topics": "hits", self._setting: self._choice()})
        return Engine(Model(folder / "model", registry), method, registry)


class GrouperContract(_TopicsContract):
    """Tries a grouper with the default namer."""

    _hook, _setting = "dcproxy_groupers", "grouper"


class NamerContract(_TopicsContract):
    """Tries a namer with the default grouper."""

    _hook, _setting = "dcproxy_namers", "namer"
