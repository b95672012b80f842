"""Each detector says how present a thing is. What counts is which of them fire, more than how strongly."""

import numpy as np

FIRING = 0.1
"""The share of its range above which a detector counts as firing."""
_SOFT, _FAINT = 0.5, 0.4


def level(z: np.ndarray) -> None:
    """Rewrite rows of standardised numbers as their roots, brought to a length of 1 unless all are faint."""
    z /= np.sqrt(np.abs(z) + _SOFT)
    # Unlike a matrix product, einsum gives a row the same bits however many rows there are.
    z /= np.sqrt(np.einsum("ri,ri->r", z, z) + _FAINT)[:, None]
