"""How sure a figure is, given the cases that it comes from."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 4000


def interval(values: ArrayLike, statistic: Callable[..., Any] = np.median) -> list[float]:
    """The 95 % bootstrap interval, by percentiles."""
    resamples = np.random.default_rng(0).choice(np.asarray(values, float), (RESAMPLES, np.size(values)))
    return np.percentile(statistic(resamples, axis=1), [2.5, 97.5]).tolist()
