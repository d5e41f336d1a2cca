"""The Bayesian optimisation of van Diggelen et al. (2020), on scikit-learn."""

import numpy as np
from scipy.stats import qmc
from sklearn import config_context
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from firmware_bridge.units import Floats

LENGTH, NOISE, ALPHA = 0.2, 0.001, 3.0
CANDIDATES = 300
SEARCH_WIDTHS = (0.3, 0.1, 0.04)  # distances in the unit cube, one per round


def latin_hypercube(count: int, size: int, seed: int) -> Floats:
    return qmc.LatinHypercube(size, rng=seed).random(count)


def most_promising(tried: Floats, scores: Floats, rng: np.random.Generator) -> Floats:
    """The point of the unit cube with the highest upper confidence bound.

    The bound peaks close to the best trials, where uniform draws never land in many dimensions.
    So the search starts from both kinds of point, and closes in on its leaders.
    """
    size = tried.shape[1]
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model = GaussianProcessRegressor(Matern(LENGTH, "fixed", nu=2.5), alpha=NOISE, optimizer=None)
        model.fit(tried, scores - scores.mean())
        leaders, rivals = tried[np.argsort(-scores)[:5]], rng.random((CANDIDATES // 3, size))
        for width in SEARCH_WIDTHS:
            steps = rng.normal(0, width / np.sqrt(size), (CANDIDATES, size)) * rng.uniform(0.1, 1.5, (CANDIDATES, 1))
            candidates = np.vstack([rivals, (leaders[rng.integers(len(leaders), size=CANDIDATES)] + steps).clip(0, 1)])
            mean, spread = model.predict(candidates, return_std=True)
            leaders = rivals = candidates[np.argsort(-mean - ALPHA * spread)[:5]]
    return leaders[0]
