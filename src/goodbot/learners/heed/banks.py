"""An observation that is a bank of detectors, such as the robot's: many numbers that each say how present a thing is.

What counts is which detectors fire more than how strongly, and those that fire together probably see the same thing.
"""

import numpy as np

from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays

SHARING, _APART = 0.7, 0.3
_BIAS = 1.5


class Bank:
    """Blends the linear features of detectors that fire together, and brings every observation to one length.

    The constant feature is part of that length, so it matters most when nothing fires.
    """

    def __init__(self, size: int) -> None:
        self._blend = np.eye(size, dtype=np.float32)
        self._length = np.zeros(1, dtype=np.float32)

    def state(self) -> Arrays:
        """Views of everything that belongs in a snapshot."""
        return {"bank_blend": self._blend, "bank_length": self._length}

    def fit(self, z: Vector) -> None:
        """Learn from standardised observations which detectors fire together."""
        values, vectors = np.linalg.eigh(_correlations(z.T @ z + 1e-3 * np.eye(z.shape[1])))
        values, vectors = np.linalg.eigh(_correlations((vectors * (values + _APART) ** SHARING) @ vectors.T))
        blend = (vectors * np.sqrt(values)) @ vectors.T
        self._blend[:] = blend * np.sqrt((np.sum(z**2) + 1e-9) / (np.sum((z @ blend) ** 2) + 1e-9))
        self._length[0] = np.sqrt(max(np.sum(z**2) / len(z), 1.0) + _BIAS**2)

    def apply(self, dense: np.ndarray) -> None:
        """Rewrite rows of features that begin with the constant and then the linear ones. Before `fit`, do nothing."""
        if self._length[0]:
            part = dense[:, : 1 + len(self._blend)]
            # Unlike a matrix product, einsum gives a row the same bits however many rows there are.
            part[:, 0], part[:, 1:] = _BIAS, np.einsum("ri,ij->rj", part[:, 1:], self._blend)
            part *= self._length / np.sqrt(np.einsum("ri,ri->r", part, part))[:, None]


def _correlations(products: Vector) -> Vector:
    sizes = np.sqrt(products.diagonal())
    return np.asarray(products / sizes / sizes[:, None])
