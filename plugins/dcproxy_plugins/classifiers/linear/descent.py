"""Trains the weights that tell a listing's category from the categories most like it.

score(listing, c) = x · (own[c] + Σ branch[a], over the inner categories a on c's path), and the loss is
the cross-entropy of a softmax over the listing's shortlist. Only the entries that the profiles kept are
trained, so a step costs the same in a directory of any size. A rare category gains from its ancestors'
weights, which all their listings train.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from dcproxy.contracts.method import Ids, Mask, Scores
from dcproxy.toolkit.method import ROOT, best_products, renumber
from dcproxy_plugins.classifiers.linear.corpus import Sample

RIVALS = 20
BATCH = 128
RATE = 1.4
# AdaGrad's first sum of squares, which keeps a term seen once from taking a full step.
DAMPING = 0.3
DROPOUT = 0.2
# Passes over the listings. A large directory's weights settle in fewer.
EPOCHS, EPOCHS_WHEN_LARGE, LARGE = 4, 2, 250_000


class Tables(NamedTuple):
    """Two of (features, categories). An inner category's `branch` weights count for its whole subtree."""

    own: sparse.csr_array
    branch: sparse.csr_array


def train_weights(sample: Sample, centroids: Tables, branches: Ids) -> Tables:
    """Weights at the entries of the centroids. `branches` holds the inner categories on each path."""
    rows, categories, size = sample.rows, sample.categories, len(branches)
    table = sparse.hstack(centroids, format="csr")
    table.data = np.zeros_like(table.data)
    if len(categories):
        rivals = best_products(rows, centroids.own, RIVALS)[0]
        missed = (rivals != categories[:, None]).all(axis=1)
        rivals[missed, -1] = categories[missed]
        columns = np.column_stack([np.arange(size, dtype=np.int32), (branches + size) * (branches != ROOT)])
        descent, random = _Descent(table), np.random.default_rng(0)
        for _ in range(EPOCHS if len(categories) < LARGE else EPOCHS_WHEN_LARGE):
            for batch in np.array_split(random.permutation(len(categories)), -(-len(categories) // BATCH)):
                truth = rivals[batch] == categories[batch, None]
                descent.step(_drop_out(rows[batch], random), columns[rivals[batch]], truth)
    return Tables(table[:, :size], table[:, size:])


def _drop_out(rows: sparse.csr_array, random: np.random.Generator) -> sparse.csr_array:
    rows.data *= (random.random(rows.nnz) >= DROPOUT) / np.float32(1 - DROPOUT)
    rows.eliminate_zeros()
    return rows


class _Descent:
    """AdaGrad on the entries of a table, in place."""

    def __init__(self, table: sparse.csr_array) -> None:
        self._table = table
        self._squares = np.full(table.nnz, DAMPING, np.float32)

    def step(self, rows: sparse.csr_array, columns: Ids, truth: Mask) -> None:
        """`columns` is (rows, rivals, parts): those of the table whose sum is a rival's score."""
        distinct, numbers = renumber(columns, self._table.shape[1])
        width = len(distinct)
        starts = np.arange(len(columns), dtype=np.int32) * width
        wanted = numbers.take(columns) + starts[:, None, None]
        needed = np.zeros(len(columns) * width, np.bool)
        needed[wanted] = True
        needed[starts] = False
        entries, cells, inputs = self._entries(rows, numbers, starts, needed)

        sums = np.zeros(len(needed), np.float32)
        np.add.at(sums, cells, self._table.data[entries] * inputs)
        scores = np.where(columns[:, :, 0] == ROOT, -np.inf, sums.take(wanted).sum(axis=2))
        errors = (softmax(scores, axis=1) - truth).astype(np.float32)
        sums[cells] = 0
        np.add.at(sums, wanted.ravel(), errors.repeat(columns.shape[2]))
        gradients = sums[cells] * inputs
        np.add.at(self._squares, entries, gradients * gradients)
        np.add.at(self._table.data, entries, -RATE * gradients / np.sqrt(self._squares[entries]))

    def _entries(
        self, rows: sparse.csr_array, numbers: Ids, starts: Ids, needed: Mask
    ) -> tuple[Ids, Ids, Scores]:
        """The entries that feed a needed cell: their positions in the table, their cells, their inputs."""
        firsts = self._table.indptr[rows.indices]
        lengths = self._table.indptr[rows.indices + 1] - firsts
        entries = (firsts - lengths.cumsum() + lengths).repeat(lengths) + np.arange(lengths.sum())
        cells = starts.repeat(np.diff(rows.indptr)).repeat(lengths)
        cells += numbers.take(self._table.indices.take(entries))
        kept = np.flatnonzero(needed.take(cells))
        return entries[kept], cells[kept], rows.data.repeat(lengths)[kept]
