"""The product of two sparse matrices whose result is dense, several times quicker than SciPy's."""

import numpy as np
from numba import njit
from scipy import sparse

from midikg.io.arrays import Array
from midikg.io.threads import in_threads

# Nodes that this share of the columns hold are quicker to multiply as a dense matrix.
_DENSE_SHARE = 0.12
_ROWS_AT_ONCE = 256


def inner_products(
    edges: sparse.csr_array, holders: sparse.csr_array, *, symmetric: bool = False
) -> Array:
    """Return `edges @ holders` as a dense matrix. Of a `symmetric` one, only half is computed."""
    common = np.flatnonzero(np.diff(holders.indptr) > _DENSE_SHARE * holders.shape[1])
    places = np.full(holders.shape[0], -1, np.int32)
    places[common] = np.arange(len(common))
    dense_holders, rare = holders[common].toarray(), _arrays(holders)
    products = np.zeros((edges.shape[0], holders.shape[1]), np.float32)

    def multiply(start: int) -> None:
        rows = slice(start, start + _ROWS_AT_ONCE)
        stop = rows.stop if symmetric else holders.shape[1]
        dense_edges = np.zeros((len(products[rows]), len(common)), np.float32)
        _split(*_arrays(edges[rows]), *rare, stop, places, dense_edges, products[rows])
        products[rows, :stop] += dense_edges @ dense_holders[:, :stop]
        if symmetric:
            products[:start, rows] = products[rows, :start].T

    # The longest tasks go first, so that the threads finish together.
    in_threads(multiply, range(0, len(products), _ROWS_AT_ONCE)[::-1])
    return products


def _arrays(matrix: sparse.csr_array) -> tuple[Array, Array, Array]:
    # One set of types, so that there is one kernel to compile; unsigned indices are not checked.
    columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.uint32), columns, matrix.data


@njit(cache=True, nogil=True)
def _split(
    offsets: Array,
    nodes: Array,
    weights: Array,
    holder_offsets: Array,
    holders: Array,
    strengths: Array,
    stop: int,
    places: Array,
    dense_edges: Array,
    products: Array,
) -> None:
    """Add the rare nodes' share to `products`, and copy the common ones to `dense_edges`.

    Each node's holders ascend, and those from `stop` on are left out.
    """
    for row in range(len(products)):
        sums = products[row]
        for edge in range(offsets[row], offsets[row + 1]):
            node, weight = nodes[edge], weights[edge]
            if places[node] >= 0:
                dense_edges[row, places[node]] = weight
            else:
                for entry in range(holder_offsets[node], holder_offsets[node + 1]):
                    if holders[entry] >= stop:
                        break
                    sums[holders[entry]] += weight * strengths[entry]
