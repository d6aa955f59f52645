"""Arrays that grow in place. Joining many parts at the end would need twice the memory."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from dcproxy.toolkit.method import sparse_rows


class Growing:
    """Numbers of one type, end to end."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._buffer = array(self._dtype.char)

    def __len__(self) -> int:
        return len(self._buffer)

    def extend(self, values: NDArray[Any]) -> None:
        self._buffer.frombytes(values.astype(self._dtype, copy=False).tobytes())

    def finished(self) -> NDArray[Any]:
        """All of them, without a copy. Nothing can be added afterwards."""
        return np.frombuffer(self._buffer, self._dtype)


def stacked(blocks: Iterable[sparse.csr_array]) -> sparse.csr_array:
    """The blocks' rows, one after the other. It is as wide as the widest."""
    values, columns, starts, width = Growing(np.float32), Growing(np.int32), Growing(np.int32), 0
    starts.extend(np.zeros(1))
    for block in blocks:
        starts.extend(block.indptr[1:] + len(values))
        values.extend(block.data[: block.nnz])
        columns.extend(block.indices[: block.nnz])
        width = max(width, block.shape[1])
    return sparse_rows(values.finished(), columns.finished(), starts.finished(), width)
