"""The contracts of classifiers and selection strategies, tried on a small directory."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dcproxy.building.loading import build_configured
from dcproxy.cache.values import pack_arrays, unpack_arrays
from dcproxy.classify.engine import Engine
from dcproxy.config.choice import Choice
from dcproxy.config.method import MethodSettings
from dcproxy.config.root import Config
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category, Listing, Record
from dcproxy.contracts.store import Arrays, Store, Tier
from dcproxy.model.model import Model
from dcproxy.testing.base import PluginContract

_WORDS = {
    ("Animals", "Cats"): "jaguar leopard prey rainforest predator cub",
    ("Animals", "Reptiles", "Snakes"): "cobra viper venom fangs constrictor scales",
    ("Vehicles", "Cars"): "jaguar sedan dealer engine coupe horsepower",
}
_WITHOUT_LISTINGS = ("Vehicles", "Boats")
_PLAIN = Search("jaguar", [Hit(path[-1], words) for path, words in _WORDS.items()], list(_WORDS))
_ODD_HITS = [Hit("empty"), Hit("unknown", "zzyzx 猫 🐆"), Hit("long", "cobra " * 2000)]
_ODD = [
    Search("jaguar", []),
    Search("", _ODD_HITS[:1]),
    Search("zzyzx", _ODD_HITS),
    Search("jaguar", [*_PLAIN.hits, *_ODD_HITS]),
    Search("jaguar", _ODD_HITS, [("Animals",)]),
    Search("jaguar", _PLAIN.hits, [("Animals",), ("Animals", "Cats"), _WITHOUT_LISTINGS]),
]


class _AsIfFromRedis:
    def fetch(
        self, tier: Tier, keys: Sequence[bytes], compute: Callable[[list[int]], list[Arrays]]
    ) -> list[Arrays]:
        return [unpack_arrays(pack_arrays(value)) for value in compute(list(range(len(keys))))]


class _MethodContract(PluginContract):
    def test_plain_hits_go_to_their_categories(self, tmp_path: Path) -> None:
        for engine in self._engines(tmp_path):
            found = [hit.path for hit in engine.place(_PLAIN)]
            assert found == list(_WORDS), f"{found} under {engine.method}"

    def test_odd_searches_get_an_answer(self, tmp_path: Path) -> None:
        for engine in self._engines(tmp_path):
            for search in _ODD:
                placed = engine.place(search, explain=True)
                assert all(0 <= hit.confidence <= 1 for hit in placed), f"confidences of {placed}"
                if search.candidates and engine.method.preset == "paper":
                    assert {hit.path for hit in placed} <= set(search.candidates), "a hit left the candidates"

    def test_threads_and_caches_change_no_answer(self, tmp_path: Path) -> None:
        searches = [_PLAIN, *_ODD] * 3
        for fresh, cached in zip(
            self._engines(tmp_path), self._engines(tmp_path, _AsIfFromRedis()), strict=True
        ):
            with ThreadPoolExecutor(4) as pool:
                answers = list(pool.map(cached.classify, searches))
            assert answers == list(map(fresh.classify, searches)), "equal input must give an equal answer"

    def _methods(self) -> list[MethodSettings]:
        raise NotImplementedError

    def _engines(self, folder: Path, store: Store | None = None) -> list[Engine]:
        registry, methods = self._registry(), self._methods()
        records: list[Record] = [Category(_WITHOUT_LISTINGS)]
        for path, text in _WORDS.items():
            words = text.split()
            records += [Listing(path, word, " ".join(words[place:])) for place, word in enumerate(words)]
        build_configured(records, folder / "model", Config(method=methods[0]), registry)
        return [Engine(Model(folder / "model"), method, registry, store) for method in methods]


class ClassifierContract(_MethodContract):
    """Tries a classifier with the default preset and with each of the paper's strategies."""

    _hook = "dcproxy_classifiers"

    def _methods(self) -> list[MethodSettings]:
        strategies = (Choice(name=name) for name in ("flat", "hierarchical", "ancestor-assistant"))
        paper = [
            MethodSettings(preset="paper", strategy=each, classifier=self._choice()) for each in strategies
        ]
        return [MethodSettings(classifier=self._choice()), *paper]


class SelectionStrategyContract(_MethodContract):
    """Tries a strategy with the default preset and with naive Bayes."""

    _hook = "dcproxy_selection_strategies"

    def _methods(self) -> list[MethodSettings]:
        paper = MethodSettings(preset="paper", strategy=self._choice(), classifier=Choice(name="naive-bayes"))
        return [MethodSettings(strategy=self._choice()), paper]
