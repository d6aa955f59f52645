"""A sentence encoder on ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import Field
from tokenizers import Tokenizer, Truncation

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.encoder import Encoder
from dcproxy.contracts.given import Model, Terms, Vectors
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.store import Arrays
from dcproxy.errors import ConfigError, InputError
from dcproxy.toolkit.encoders import TermReader, Words, WordVectors
from dcproxy_plugins.encoders.published import (
    Languages,
    Source,
    locate,
    pack_languages,
    read_tokenizer,
    unpack_languages,
)

_TEXTS_REMEMBERED = 10_000
_CHARACTERS_PER_TOKEN = 10


class OnnxOptions(Options):
    source: Source = "Xenova/all-MiniLM-L6-v2"
    """A folder with `file` and tokenizer.json, or an `owner/name` on Hugging Face."""
    file: str = "onnx/model_quantized.onnx"
    """The network, within `source`. Its first output is a vector for each token, or one for the text."""
    max_tokens: int = Field(128, ge=8, le=8192)
    """The rest of a text adds only terms. Time grows with this number."""
    languages: Languages = None
    """The languages that the network knows, such as `[en, de]`. Unset: English or all, by its tokenizer."""


class Onnx(Encoder):
    """Stemmed words as terms, and vectors from a sentence encoder. Slow; needs the extra `onnx`."""

    name = "onnx"
    options_model = OnnxOptions

    def __init__(self, options: OnnxOptions, model: Model) -> None:
        super().__init__(options, model)
        arrays = model.trained(type(self))
        network = _Network(arrays, options.max_tokens)
        self._vector = lru_cache(_TEXTS_REMEMBERED)(network.vector)
        self._most_characters = options.max_tokens * _CHARACTERS_PER_TOKEN
        self._reader = TermReader(Words(model.word_settings), WordVectors())
        self.dimensions = len(network.vector("word"))
        self.languages = unpack_languages(arrays)

    @classmethod
    def prepare(cls, options: Options) -> Arrays:
        assert isinstance(options, OnnxOptions)
        _runtime()
        tokenizer = read_tokenizer(options.source)
        arrays = pack_languages(options.languages, tokenizer) | {
            "network": np.fromfile(locate(options.source, options.file), np.uint8),
            "tokenizer": np.frombuffer(tokenizer.to_str().encode(), np.uint8),
        }
        try:
            _Network(arrays, options.max_tokens).vector("word " * options.max_tokens)
        except Exception as error:  # ONNX Runtime's errors have no common base.
            raise InputError(f"{options.source}: {options.file} cannot encode a text: {error}") from None
        return arrays

    def encode(self, hits: Sequence[Hit]) -> Terms:
        vectors = np.zeros((len(hits), self.dimensions), np.float32)
        for row, hit in enumerate(hits):
            if text := f"{hit.title} {hit.snippet}".strip()[: self._most_characters]:
                vectors[row] = self._vector(text.encode(errors="replace").decode())
        return replace(self._reader.read(hits), vectors=vectors)


class _Network:
    def __init__(self, arrays: Arrays, max_tokens: int) -> None:
        runtime = _runtime()
        settings = runtime.SessionOptions()
        settings.intra_op_num_threads = 1  # The proxy has its own workers and threads.
        settings.log_severity_level = 4  # Errors are raised; do not print them too.
        self._session = runtime.InferenceSession(
            arrays["network"].tobytes(), settings, ["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizer = Tokenizer.from_str(arrays["tokenizer"].tobytes().decode())
        tokenizer.truncation = Truncation(max_tokens)
        self._tokenizer = tokenizer.compile()

    def vector(self, text: str) -> Vectors:
        """The mean over its tokens. Texts go one by one, because a quantised batch affects each row."""
        ids = np.array([self._tokenizer.encode(text).ids or [0]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs if name in given})[0]
        vector: Vectors = output.reshape(-1, output.shape[-1]).mean(axis=0, dtype=np.float32)
        return vector


def _runtime() -> Any:
    try:
        import onnxruntime
    except ImportError:
        raise ConfigError("the encoder 'onnx' needs ONNX Runtime: pip install onnxruntime") from None
    return onnxruntime
