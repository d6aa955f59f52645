"""The contract of encoders, tried on a small directory."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from dcproxy.building.loading import build_configured
from dcproxy.classify.engine import Engine
from dcproxy.config.build import BuildSettings
from dcproxy.config.method import MethodSettings
from dcproxy.config.root import Config
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.given import Terms
from dcproxy.model.model import Model
from dcproxy.testing.base import PluginContract

_WORDS: dict[tuple[str, ...], str] = {
    ("Animals", "Cats"): "leopard prey rainforest predator cub",
    ("Vehicles", "Cars"): "sedan dealer engine coupe horsepower",
}
_PLAIN = [Hit(path[-1], words) for path, words in _WORDS.items()]
_HITS = [
    *_PLAIN,
    Hit("empty"),
    Hit("unknown", "zzyzx 猫 🐆 \0 \ud800", "\u200b\u0301", "https://example.org/%ff"),
    Hit("long", "leopard", "engine " * 5000),
]


class EncoderContract(PluginContract):
    """Builds a model with the encoder and the default method."""

    _hook = "dcproxy_encoders"

    def test_plain_hits_go_to_their_categories(self, tmp_path: Path) -> None:
        engine = Engine(self._model(tmp_path), MethodSettings(), self._registry())
        assert engine.categorise(_PLAIN) == list(_WORDS)
        answer = engine.classify(Search("leopard", _HITS), explain=True)
        assert all(0 <= hit.confidence <= 1 for hit in answer.hits), f"confidences of {answer.hits}"

    def test_every_text_gets_a_row(self, tmp_path: Path) -> None:
        encoder = self._model(tmp_path).encoder
        for hits in (_HITS, [Hit("empty")], []):
            terms = encoder.encode(hits)
            assert terms.keys.dtype == np.uint64
            assert len(set(terms.keys.tolist())) == len(terms.keys), "each key stands once"
            assert terms.weights.shape == (len(hits), len(terms.keys))
            assert (terms.weights.data > 0).all(), "weights are positive"
            assert terms.vectors.shape == (len(hits), encoder.dimensions)
            assert terms.vectors.dtype == np.float32
            assert np.isfinite(terms.vectors).all()
            assert terms.plain.shape == (len(hits),)
        assert not encoder.encode([Hit("empty")]).vectors.any(), "an empty text has the vector zero"
        assert encoder.common_words().shape[1:] == (encoder.dimensions,)

    def test_a_row_depends_on_its_text_alone(self, tmp_path: Path) -> None:
        encoder = self._model(tmp_path).encoder
        with ThreadPoolExecutor(4) as pool:
            alone = list(pool.map(encoder.encode, [[hit] for hit in _HITS]))
        for together in (encoder.encode(_HITS), *encoder.encode_batches([_HITS])):
            for row, terms in enumerate(alone):
                _assert_same(together, row, terms)

    def test_a_moved_model_encodes_as_before(self, tmp_path: Path) -> None:
        before = self._model(tmp_path).encoder.encode(_PLAIN[:1])
        moved = Path(shutil.move(tmp_path / "model", tmp_path / "moved"))
        _assert_same(Model(moved, self._registry()).encoder.encode(_PLAIN[:1]), 0, before)

    def _model(self, folder: Path) -> Model:
        registry, config = self._registry(), Config(build=BuildSettings(encoder=self._choice()))
        listings = [Listing(path, word, text) for path, text in _WORDS.items() for word in text.split()]
        build_configured(listings, folder / "model", config, registry)
        model = Model(folder / "model", registry)
        assert model.manifest.encoder["name"] == self.plugin.name
        return model


def _assert_same(terms: Terms, row: int, alone: Terms) -> None:
    def weights(terms: Terms, row: int) -> dict[int, float]:
        entries = terms.weights[[row]]
        return dict(zip(terms.keys[entries.indices].tolist(), entries.data.round(4).tolist(), strict=True))

    assert weights(terms, row) == weights(alone, 0), f"the terms of {_HITS[row].id!r} changed"
    gap = np.linalg.norm(terms.vectors[row] - alone.vectors[0])
    assert gap <= 1e-3 * np.linalg.norm(alone.vectors[0]), f"the vector of {_HITS[row].id!r} changed"
