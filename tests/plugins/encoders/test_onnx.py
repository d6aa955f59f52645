"""The network here only looks up each token's row of a table."""

import shutil
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from dcproxy.contracts.answer import Hit
from dcproxy.model.model import Model
from dcproxy.testing.encoder import EncoderContract
from dcproxy_plugins.encoders.onnx import Onnx
from tests.plugins.encoders.support import PIECES, build, table, write_tokenizer


@pytest.fixture
def network(tmp_path):
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "look-up",
        [
            helper.make_tensor_value_info(n, TensorProto.INT64, [1, None])
            for n in ("input_ids", "attention_mask")
        ],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [1, None, 16])],
        [numpy_helper.from_array(table(), "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    write_tokenizer(tmp_path / "network")
    (tmp_path / "network/tiny.onnx").write_bytes(model.SerializeToString())
    config = "build: {encoder: {name: onnx, source: network, file: tiny.onnx, max_tokens: 8}}"
    (tmp_path / "config.yaml").write_text(config)
    return tmp_path / "network"


class TestOnnx(EncoderContract):
    plugin = Onnx

    @pytest.fixture(autouse=True)
    def _network(self, network):
        self.options = {"source": str(network), "file": "tiny.onnx"}


def test_a_vector_is_the_mean_over_the_first_tokens_and_needs_no_folder(tmp_path, network):
    assert build(tmp_path, "--config", tmp_path / "config.yaml").exit_code == 0
    shutil.rmtree(network)
    encoder = Model(tmp_path / "model").encoder
    vectors = encoder.encode([Hit("", "Cub", "coupe"), Hit("", "cub " * 8, "coupe")]).vectors
    cub, coupe = table()[[PIECES.index("cub"), PIECES.index("coupe")]]
    assert vectors == pytest.approx(np.array([(cub + coupe) / 2, cub]), abs=1e-5)
    assert encoder.languages is None


def test_a_damaged_network_is_named(tmp_path, network):
    (network / "tiny.onnx").write_text("version https://git-lfs")
    result = build(tmp_path, "--config", tmp_path / "config.yaml")
    assert (result.exit_code, "tiny.onnx cannot encode a text" in result.stderr) == (1, True)


def test_without_the_runtime_the_message_says_what_to_install(tmp_path, network, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "pip install onnxruntime" in build(tmp_path, "--config", tmp_path / "config.yaml").stderr
