"""For classifiers, groupers and namers: compiled loops, and arithmetic on rows, vectors and trees."""

from dcproxy.kernels.compiler import (
    WRITTEN,
    ByteRows,
    FloatRows,
    Floats,
    Hashes,
    IntRows,
    Ints,
    kernel,
    offline_kernel,
    record,
)
from dcproxy.kernels.ranking import (
    best_products,
    find_keys,
    keep_best,
    key_guide,
    sparse_rows,
    summed_rows,
    unit_rows,
)
from dcproxy.model.arrays import pack_matrix, unpack_matrix
from dcproxy.model.tree import ROOT, ancestry, subtrees
from dcproxy.text.tokens import UNSPACED, character_grams, tokenise, visible_words
from dcproxy.text.vectors import quantise, unit, unit_without

__all__ = [
    "ROOT",
    "UNSPACED",
    "WRITTEN",
    "ByteRows",
    "FloatRows",
    "Floats",
    "Hashes",
    "IntRows",
    "Ints",
    "ancestry",
    "best_products",
    "character_grams",
    "find_keys",
    "keep_best",
    "kernel",
    "key_guide",
    "offline_kernel",
    "pack_matrix",
    "quantise",
    "record",
    "sparse_rows",
    "subtrees",
    "summed_rows",
    "tokenise",
    "unit",
    "unit_rows",
    "unit_without",
    "unpack_matrix",
    "visible_words",
]
