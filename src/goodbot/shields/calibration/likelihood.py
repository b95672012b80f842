"""The ordinal model's likelihood, with its gradient and curvature, in one pass over the answers."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from goodbot.compiled import kernel

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


class Design(NamedTuple):
    """Per answer: its position from 0 to 1, the knot to its left, how far it is to the next, its category and rater."""

    position: Floats
    knot: Ints
    along: Floats
    category: Ints
    rater: Ints


class Sums(NamedTuple):
    """Derivatives of the log likelihood by the shared parameters and by each rater's offset, and careless counts."""

    gradient: Floats
    curvature: Floats
    rater_gradient: Floats
    rater_curvature: Floats
    cross: Floats
    careless: Floats


def derivatives(design: Design, parameters: Floats, knots: int, offsets: Floats, careless_shares: Floats) -> Sums:
    """For `parameters` = [curve at each knot, log noise, its trend, cut points], and answer k at position u:

        P(k) = (1 - ε)·[Φ((c_k - f(u) - offset) / σ(u)) - Φ((c_{k-1} - f(u) - offset) / σ(u))] + ε / K

    The curvature is Gauss-Newton's, which is never negative, discounted by the chance that the answer is careless.
    """
    size, raters = len(parameters), len(offsets)
    sums = Sums(*(np.zeros(shape) for shape in ([size], [size, size], [raters], [raters], [raters, size], [raters])))
    _accumulate(*design, parameters, knots, offsets, careless_shares, *sums)
    return sums


@kernel
def _accumulate(
    position: Floats,
    knot: Ints,
    along: Floats,
    category: Ints,
    rater: Ints,
    parameters: Floats,
    knots: int,
    offsets: Floats,
    careless_shares: Floats,
    gradient: Floats,
    curvature: Floats,
    rater_gradient: Floats,
    rater_curvature: Floats,
    cross: Floats,
    careless: Floats,
) -> None:
    first_cut = knots + 2
    top = len(parameters) - first_cut
    for i in range(len(position)):
        j, t, k, who = knot[i], along[i], category[i], rater[i]
        centred = min(max(position[i] - 0.5, -0.5), 0.5)
        below, above = first_cut + max(k - 1, 0), first_cut + min(k, top - 1)
        level = (1 - t) * parameters[j] + t * parameters[j + 1] + offsets[who]
        sharpness = math.exp(-parameters[knots] - parameters[knots + 1] * centred)
        a = (parameters[below] - level) * sharpness if k > 0 else -40.0
        b = (parameters[above] - level) * sharpness if k < top else 40.0
        # Taking the difference in the nearer tail keeps its digits.
        side = 0.5**0.5 if a + b > 0 else -(0.5**0.5)
        chance = 0.5 * abs(math.erfc(a * side) - math.erfc(b * side)) + 1e-200
        attentive = (1 - careless_shares[who]) * chance
        weight = attentive / (attentive + careless_shares[who] / (top + 1))
        careless[who] += 1 - weight
        if weight < 1e-9:
            continue
        by_a = -math.exp(-a * a / 2) / (math.sqrt(2 * math.pi) * chance)
        by_b = math.exp(-b * b / 2) / (math.sqrt(2 * math.pi) * chance)
        aa, ab, bb = weight**2 * by_a * (by_a + a), weight**2 * by_a * by_b, weight**2 * by_b * (by_b + b)
        where = (j, j + 1, knots, knots + 1, below, above)
        a_by = (-(1 - t) * sharpness, -t * sharpness, -a, -a * centred, sharpness, 0.0)
        b_by = (-(1 - t) * sharpness, -t * sharpness, -b, -b * centred, 0.0, sharpness)
        rater_gradient[who] -= weight * (by_a + by_b) * sharpness
        rater_curvature[who] += (aa + 2 * ab + bb) * sharpness**2
        for p in range(6):
            gradient[where[p]] += weight * (by_a * a_by[p] + by_b * b_by[p])
            with_a, with_b = aa * a_by[p] + ab * b_by[p], ab * a_by[p] + bb * b_by[p]
            cross[who, where[p]] -= (with_a + with_b) * sharpness
            for q in range(6):
                curvature[where[p], where[q]] += with_a * a_by[q] + with_b * b_by[q]
