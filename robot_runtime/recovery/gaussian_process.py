"""Gaussian-process regression on a handful of points.

Importing scikit-learn's would cost an onboard computer 140 MB.
"""

import math

import numpy as np
from scipy.spatial.distance import cdist

from firmware_bridge.units import Floats


def matern52(first: Floats, second: Floats, length: float) -> Floats:
    scaled = math.sqrt(5) * cdist(first, second) / length
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)


def posterior(
    points: Floats, tried: list[int], residuals: Floats, length: float, noise: float
) -> tuple[Floats, Floats]:
    """Mean and standard deviation at all `points`, for a zero-mean, unit-variance Matérn 5/2 prior."""
    covariance = matern52(points, points[tried], length)
    weights = np.linalg.solve(covariance[tried] + noise * np.eye(len(tried)), covariance.T).T
    return weights @ residuals, np.sqrt(np.maximum(1 - np.sum(weights * covariance, axis=1), 0))
