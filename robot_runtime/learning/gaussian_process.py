"""Gaussian-process regression. Importing scikit-learn's would cost an onboard computer 140 MB."""

import math

import numpy as np

from firmware_bridge.units import Floats


def matern52(first: Floats, second: Floats, length: float) -> Floats:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    scaled = math.sqrt(5) / length * np.sqrt(np.maximum(squares, 0))
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)


class Posterior:
    """A zero-mean process that has seen `values`, given the covariance among the places where it saw them."""

    def __init__(self, covariance: Floats, values: Floats, noise: Floats | float) -> None:
        self._precision = np.linalg.inv(covariance + noise * np.eye(len(covariance)))
        self._weights = self._precision @ values
        self.scale = np.sqrt(np.mean(values * self._weights, axis=0))  # the most likely amplitude

    def mean(self, covariance: Floats) -> Floats:
        """At new places, given their covariance with the old."""
        return covariance @ self._weights

    def spread(self, covariance: Floats, variance: Floats | float = 1.0) -> Floats:
        return np.sqrt(np.maximum(variance - np.sum(covariance @ self._precision * covariance, axis=1), 0))
