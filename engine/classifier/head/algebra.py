"""The one factorisation that a fit needs, its updates, and the whitening that is built on it."""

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
    return bordered(inverse_factor(matrix[:half, :half]), matrix[half:, :half], matrix[half:, half:])


def bordered(first: Vectors, side: Vectors, corner: Vectors) -> Vectors:
    """The inverse factor of a matrix that has gained rows and columns at its end, from the one that it had."""
    rows, columns = first.shape
    factor = np.zeros((rows + len(corner), columns + len(corner)), np.float32)
    factor[:rows, :columns] = first
    below = side @ first.T
    second = factor[rows:, columns:] = inverse_factor(corner - below @ below.T)
    factor[rows:, :columns] = -second @ (below @ first)
    return factor


def without(factor: Vectors, columns: list[int]) -> Vectors:
    """Its other columns are an inverse factor, though no longer a square one, of the matrix without these."""
    basis = factor[:, columns] @ inverse_factor(factor[:, columns].T @ factor[:, columns]).T
    return factor - basis @ (basis.T @ factor)


def shrunk_whitening(scatter: Vectors, freedom: float, prior: float, least_trace: float) -> Vectors:
    """Whitens by a scatter matrix, shrunk toward a multiple of the identity while its degrees of freedom are few.

    The identity counts for `prior` degrees of freedom a dimension.
    """
    dimensions = len(scatter)
    trust = freedom / (freedom + prior * dimensions)
    scaled = scatter * np.float32(trust * dimensions / max(float(np.trace(scatter)), least_trace))
    return inverse_factor(scaled + (1 - trust) * np.eye(dimensions, dtype=np.float32)).T
