"""Tiny generated tables and tokenizers, and models built with them."""

import json

import numpy as np
from click.testing import CliRunner

from dcproxy.cli import main

TOPICS = [
    "leopard prey rainforest predator cub raubtier леопард",
    "sedan dealer engine coupe horsepower limousine двигатель",
]
PIECES = ["[PAD]", "[UNK]", *" ".join(TOPICS).split()]
LISTINGS = "".join(
    json.dumps({"path": [name], "title": word, "description": " ".join(words.split()[:5])}) + "\n"
    for name, words in zip(["Cats", "Cars"], TOPICS, strict=True)
    for word in words.split()[:5]
)


def table():
    """(pieces, 16) The words of one topic lie close together, in any language."""
    dice = np.random.default_rng(1)
    centres = dice.normal(size=(4, 16))[[0, 1, *[2] * 7, *[3] * 7]]
    return (centres + dice.normal(scale=0.2, size=centres.shape)).astype(np.float32)


def write_tokenizer(folder, pieces=PIECES):
    """It asks for padding, as many published ones do."""
    padding = {"strategy": {"Fixed": 12}, "direction": "Right", "pad_to_multiple_of": None}
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "padding": padding | {"pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"},
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": model | {"max_input_chars_per_word": 100, "vocab": {p: n for n, p in enumerate(pieces)}},
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


def build(folder, *flags):
    """Runs `dcproxy build` into folder/model."""
    (folder / "listings.jsonl").write_text(LISTINGS)
    arguments = ["build", folder / "listings.jsonl", "--out", folder / "model", *flags]
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
