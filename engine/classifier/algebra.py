"""The one factorisation that a fit needs."""

import numpy as np

from engine.vectors import Vectors


def inverse_factor(matrix: Vectors) -> Vectors:
    """The lower-triangular W with W @ matrix @ W.T = I, so that the inverse of the matrix is W.T @ W.

    numpy solves in double precision and has no triangular solver, and importing SciPy would cost more than a whole
    fit. Halving the matrix leaves nearly all the work to single-precision products.
    """
    size = len(matrix)
    if size <= 48:
        return np.linalg.inv(np.linalg.cholesky(matrix)).astype(np.float32)
    half = size // 2
    factor = np.zeros_like(matrix)
    first = factor[:half, :half] = inverse_factor(matrix[:half, :half])
    below = matrix[half:, :half] @ first.T
    second = factor[half:, half:] = inverse_factor(matrix[half:, half:] - below @ below.T)
    factor[half:, :half] = -second @ (below @ first)
    return factor
