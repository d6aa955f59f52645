"""The records that stand for a text's tokens, and their sums for each text.

A token has one record for each of its pieces. The first also carries what concerns the whole token; the
others have the key 0. Records lie field by field: every text's title, then every description, and so on.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from dcproxy.kernels.compiler import (
    ByteRows,
    Bytes,
    Flags,
    FloatRows,
    Floats,
    Hashes,
    Ints,
    kernel,
    unchecked_kernel,
)

RECORD = np.dtype([("key", "<u8"), ("count", "<f4"), ("plain", "<i4"), ("piece", "<i4"), ("weight", "<f4")])
WIDTH = RECORD.itemsize // 4

Records = Annotated[NDArray[Any], RECORD, 1]

# The kinds of token. Numbers and codes have vectors that mean little.
CODE, LETTERS = range(2)
OTHER_SCRIPT = 2
"""A word in a script where a vowel may be a mark and a piece a letter, so its length tells nothing."""
GRAM = 3
"""An n-gram of a script without spaces: a term with no vector."""
UNSPACED_WORD = 4
"""A whole word of such a script: a vector, and no term."""
FAINT = 0.1
"""The weight of what says little."""
# A plain word has this many letters for each piece.
_PLAIN_LETTERS = 3
_MAX_PIECES, _MAX_UNSPACED_PIECES = 6, 64


@kernel
def make_records(
    keys: Hashes, kinds: Bytes, counts: Floats, lengths: Ints, pieces: Ints, sizes: Ints, scales: Floats
) -> tuple[Records, Ints]:
    """The tokens' records, and where each token's begin. `sizes` tells how many `pieces` are each token's."""
    records, starts = np.zeros(len(keys) + len(pieces), RECORD), np.zeros(len(keys) + 1, np.int32)
    end = first = 0
    for token, kind in enumerate(kinds):
        size, start = sizes[token], end
        weight = counts[token] if kind != CODE and size <= _MAX_PIECES else FAINT
        if kind == UNSPACED_WORD:
            weight, size = 1.0, min(size, _MAX_UNSPACED_PIECES)
        else:
            size = min(size, _MAX_PIECES + 1)
        for piece in pieces[first : first + size]:
            records[end].piece, records[end].weight = piece, weight * scales[piece]
            end += 1
        end += kind == GRAM
        if kind != UNSPACED_WORD and end > start:
            records[start].key, records[start].count = keys[token], counts[token]
            long_enough = lengths[token] >= _PLAIN_LETTERS * size
            records[start].plain = long_enough if kind == LETTERS else kind != CODE
        first, starts[token + 1] = first + sizes[token], end
    return records[:end], starts


@kernel
def sum_terms(
    records: Records, starts: Ints, fields: Floats, full_field: int, salt: int
) -> tuple[Hashes, tuple[Floats, Ints, Ints], FloatRows, Flags]:
    """The distinct keys; (texts, keys) √count in CSR parts; (fields, texts) shares; (texts,) any plain word.

    An occurrence counts by its share: its field's weight, less if the field has over `full_field` terms.
    `salt` is odd and secret, so that no text can be made to crowd the table of keys. It changes no result.
    """
    texts, size = (len(starts) - 1) // len(fields), len(records)
    keys, latest = np.empty(size, np.uint64), np.empty(size, np.int32)
    values, columns, bounds = (
        np.empty(size, np.float32),
        np.empty(size, np.int32),
        np.zeros(texts + 1, np.int32),
    )
    shares, plain = np.empty((len(fields), texts), np.float32), np.zeros(texts, np.bool)
    mask = 1
    while mask < 2 * size:
        mask = 2 * mask + 1
    slots = np.zeros(mask + 1, np.int32)
    terms = entries = 0
    for text in range(texts):
        for field in range(len(fields)):
            span, tokens = range(starts[field * texts + text], starts[field * texts + text + 1]), 0
            for position in span:
                tokens += records[position].key != 0
            shares[field, text] = share = fields[field] * full_field / max(tokens, full_field)
            for position in span:
                key = records[position].key
                if not key:
                    continue
                slot = np.int64(key) * salt >> 32 & mask
                while slots[slot] and keys[slots[slot] - 1] != key:
                    slot = (slot + 1) & mask
                if not slots[slot]:
                    keys[terms], latest[terms] = key, -1
                    slots[slot] = terms = terms + 1
                term = slots[slot] - 1
                if latest[term] < bounds[text]:
                    values[entries], columns[entries], latest[term] = 0, term, entries
                    entries += 1
                values[latest[term]] += records[position].count * share
                plain[text] |= records[position].plain != 0
        bounds[text + 1] = entries
    for entry in range(entries):
        values[entry] = np.sqrt(values[entry])
    return keys[:terms], (values[:entries], columns[:entries], bounds), shares, plain


@unchecked_kernel
def sum_vectors(records: Records, starts: Ints, shares: FloatRows, table: ByteRows) -> FloatRows:
    """(texts, dimensions) Σ share × weight × the piece's vector."""
    fields, texts = shares.shape
    vectors = np.zeros((texts, table.shape[1]), np.float32)
    for text in range(texts):
        for field in range(fields):
            for position in range(starts[field * texts + text], starts[field * texts + text + 1]):
                weight = records[position].weight * shares[field, text]
                if weight:
                    piece = records[position].piece
                    for dimension in range(table.shape[1]):
                        vectors[text, dimension] += weight * np.float32(table[piece, dimension])
    return vectors
