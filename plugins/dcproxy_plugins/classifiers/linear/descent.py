"""Trains the weights that tell a listing's category from the categories most like it.

score(listing, c) = x · Σ table[column], over c's columns, + v · vector[c]. The loss is the cross-entropy of
a softmax over the listing's rivals. Only the entries that the table already has are trained, so a step
costs the same in a directory of any size.
"""

from typing import Annotated, NamedTuple

import numpy as np
from scipy import sparse

from dcproxy.contracts.given import Ids, Vectors
from dcproxy.toolkit.method import WRITTEN, ByteRows, FloatRows, Floats, IntRows, Ints, offline_kernel
from dcproxy_plugins.classifiers.linear.corpus import BATCH, Texts, joined, spans
from dcproxy_plugins.classifiers.linear.options import DescentOptions

# AdaGrad's first sum of squares, which keeps a term seen once from taking a full step.
_DAMPING = 0.3
# Beyond this many, weights settle in fewer passes.
_MANY_LISTINGS = 50_000


class Examples(NamedTuple):
    """The `used` listings, then the categories' profiles. They are copied only a batch at a time."""

    listings: Texts
    used: Ids
    profiles: Texts
    rivals: Ids
    """(examples, places) An example's first rival is its own category."""

    def gather(self, ascending: Ids) -> tuple[Texts, Ids]:
        """These examples, and their rivals."""
        first, rest = np.split(ascending, [ascending.searchsorted(len(self.used))])
        parts = [self.listings.part(self.used[first]), self.profiles.part(rest - len(self.used))]
        return joined(parts), self.rivals[ascending]


def descend(
    examples: Examples, pattern: sparse.csr_array, columns: Ids, options: DescentOptions
) -> tuple[sparse.csr_array, Vectors]:
    """Weights at the entries of `pattern`, and a vector for each category.

    `pattern` has the rows of the terms, then those of the wording. `columns` is (categories, steps),
    padded with zeros.
    """
    count, random = len(examples.rivals), np.random.default_rng(0)
    weights = np.zeros((pattern.nnz, 2), np.float32)
    vectors = np.zeros((len(columns), examples.listings.table.shape[1] + 1), np.float32)
    weights[:, 1] = vectors[:, -1] = _DAMPING
    table = pattern.indices, pattern.indptr, pattern.shape[1], weights, vectors
    passes = int(np.ceil(options.passes * np.clip(_MANY_LISTINGS / max(count, 1), 0.5, 1)))
    mean_weights, mean_vectors = np.zeros(pattern.nnz, np.float32), np.zeros_like(vectors[:, :-1])
    for number in range(passes if count else 0):
        for batch in np.array_split(random.permutation(count), -(-count // BATCH)):
            texts, rivals = examples.gather(np.sort(batch))
            rows = sparse.hstack([texts.terms, texts.wording], format="csr")
            given = rows.data, rows.indices, rows.indptr, texts.table, texts.scales, rivals, columns
            order, seed = random.permutation(len(batch)), int(random.integers(2**31))
            _steps(order, *given, *table, options.rate, options.dropout, seed)
        # A mean over the passes, the later counting more, depends less on the last few texts.
        for mean, latest in (mean_weights, weights[:, 0]), (mean_vectors, vectors[:, :-1]):
            for span in spans(len(mean)):
                mean[span] += (latest[span] - mean[span]) * (2 / (number + 2))
    trained = sparse.csr_array((mean_weights, pattern.indices, pattern.indptr), shape=pattern.shape)
    return trained, mean_vectors


@offline_kernel
def _steps(
    order: Ints,
    inputs: Floats,
    features: Ints,
    row_starts: Ints,
    text_vectors: ByteRows,
    scales: Floats,
    rivals: IntRows,
    columns: IntRows,
    entry_columns: Ints,
    starts: Ints,
    width: int,
    weights: Annotated[FloatRows, WRITTEN],
    vectors: Annotated[FloatRows, WRITTEN],
    rate: float,
    dropout: float,
    seed: int,
) -> None:
    """One AdaGrad step for each text. A row of `weights` or `vectors` ends with its Σ gradient²."""
    np.random.seed(seed)  # noqa: NPY002  (numba's own generator, one for each thread)
    wanted, sums = np.zeros(width, np.uint8), np.zeros(width, np.float32)
    errors, dimensions = np.empty(rivals.shape[1], np.float32), text_vectors.shape[1]
    room = (row_starts[1:] - row_starts[:-1]).max() * (starts[1:] - starts[:-1]).max() + 1
    entries, values = np.empty(room, np.int32), np.empty(room, np.float32)
    used = np.empty(rivals.shape[1] * columns.shape[1], np.int32)
    vector = np.empty(dimensions, np.float32)
    for text in order:
        for dimension in range(dimensions):
            vector[dimension] = text_vectors[text, dimension] * scales[text]
        count = size = 0
        for rival in rivals[text]:
            for column in columns[rival]:
                if column and not wanted[column]:
                    wanted[column], used[size], size, score = 1, column, size + 1, np.float32(0)
                    for dimension in range(dimensions if column < len(vectors) else 0):
                        score += vectors[column, dimension] * vector[dimension]
                    sums[column] = score
        for position in range(row_starts[text], row_starts[text + 1]):
            if np.random.random() >= dropout:  # noqa: NPY002
                value = inputs[position] / (1 - dropout)
                for entry in range(starts[features[position]], starts[features[position] + 1]):
                    entries[count], values[count] = entry, value
                    count += wanted[np.uint32(entry_columns[np.uint32(entry)])]
        for found in range(count):
            sums[entry_columns[entries[found]]] += weights[entries[found], 0] * values[found]

        top, total = np.float32(-1e9), np.float32(0)
        for place, rival in enumerate(rivals[text]):
            errors[place] = 0 if rival else -1e9
            for column in columns[rival]:
                errors[place] += sums[column]
            top = max(top, errors[place])
        for place in range(len(errors)):
            errors[place] = np.exp(errors[place] - top)
            total += errors[place]
        for column in used[:size]:
            sums[column] = 0
        for place, rival in enumerate(rivals[text]):
            for column in columns[rival]:
                sums[column] += errors[place] / total - (place == 0)

        for found in range(count):
            entry = entries[found]
            gradient = sums[entry_columns[entry]] * values[found]
            if abs(gradient) > 1e-4:
                weights[entry, 1] += gradient * gradient
                weights[entry, 0] -= rate * gradient / np.sqrt(weights[entry, 1])
        for column in used[:size]:
            if column < len(vectors) and abs(sums[column]) > 3e-3:
                vectors[column, -1] += sums[column] ** 2
                step = np.float32(rate * sums[column] / np.sqrt(vectors[column, -1]))
                for dimension in range(dimensions):
                    vectors[column, dimension] -= step * vector[dimension]
            wanted[column] = 0
        sums[0] = 0
