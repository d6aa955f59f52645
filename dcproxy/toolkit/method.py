"""For classifiers, groupers and namers: compiled loops, and arithmetic on rows, vectors and trees."""

from dcproxy.classify.posterior import Evidence
from dcproxy.kernels.compiler import ByteRows, FloatRows, Floats, IntRows, Ints, kernel
from dcproxy.kernels.ranking import best_products, keep_best, renumber, unit_rows
from dcproxy.model.arrays import find_keys, pack_matrix, unpack_matrix
from dcproxy.model.kinds import is_taxonomy, is_thin
from dcproxy.model.tree import ROOT, ancestry, subtrees
from dcproxy.text.vectors import quantise, unit, without

__all__ = [
    "ROOT",
    "ByteRows",
    "Evidence",
    "FloatRows",
    "Floats",
    "IntRows",
    "Ints",
    "ancestry",
    "best_products",
    "find_keys",
    "is_taxonomy",
    "is_thin",
    "keep_best",
    "kernel",
    "pack_matrix",
    "quantise",
    "renumber",
    "subtrees",
    "unit",
    "unit_rows",
    "unpack_matrix",
    "without",
]
