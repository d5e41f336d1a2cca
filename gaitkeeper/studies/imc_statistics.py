"""The paper's statistics, and its own figures to set beside them."""

import warnings
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from firmware_bridge.units import Floats

GROUPED = "all bodies"
# Van Diggelen et al. (2020), section V and table IV. Other cells are published only as bars.
PAPER_END_VALUES = {
    "gecko": {"off": "1.72 ± 0.81", "vanilla": "0.90 ± 0.48", "reservoir": "2.11 ± 0.93"},
    "baby_a": {"off": "1.34 ± 0.81", "vanilla": "0.50 ± 0.18", "reservoir": "1.24 ± 0.64"},
    "baby_b": {"off": "0.81 ± 0.55", "vanilla": "0.76 ± 0.32", "reservoir": "1.65 ± 1.21"},
    GROUPED: {"off": "0.77 ± 0.61", "vanilla": "0.50 ± 0.35", "reservoir": "0.98 ± 0.78"},
}
PAPER_END_P = {
    "spider": {"off / vanilla": 0.88, "off / reservoir": 0.24, "vanilla / reservoir": 0.82},
    "gecko": {"off / vanilla": 0.02, "off / reservoir": 0.36, "vanilla / reservoir": 0.003},
    "snake": {"off / vanilla": 0.57, "off / reservoir": 0.20, "vanilla / reservoir": 0.23},
    "baby_a": {"off / vanilla": 0.007, "off / reservoir": 0.77, "vanilla / reservoir": 0.003},
    "baby_b": {"off / vanilla": 0.63, "off / reservoir": 0.08, "vanilla / reservoir": 0.05},
    GROUPED: {"off / vanilla": 0.19, "off / reservoir": 0.23, "vanilla / reservoir": 0.08},
}
PAPER_NOISE = {
    "spider": {"off": "-0.24 ± 0.29", "reservoir": "-0.03 ± 0.12"},
    "gecko": {"off": "-0.66 ± 0.42", "reservoir": "-0.18 ± 0.25"},
    "snake": {"off": "-0.19 ± 0.23", "reservoir": "-0.005 ± 0.036"},
    "baby_a": {"off": "-0.18 ± 0.38", "reservoir": "-0.27 ± 0.39"},
    "baby_b": {"off": "-0.51 ± 0.20", "reservoir": "0.00"},
    GROUPED: {"off": "-0.30 ± 0.22", "reservoir": "-0.08 ± 0.10"},
}
PAPER_NOISE_P = {
    body: {"off / reservoir": p} for body, p in zip(PAPER_NOISE, (0.07, 0.008, 0.03, 0.62, 2.56e-6, 0.08), strict=True)
}


def analyse(samples: Mapping[tuple[str, str], Floats]) -> dict[str, dict[str, Any]]:
    """For each body, independent t-tests between modes over runs; then paired ones over the bodies' means."""
    bodies, modes = (list(dict.fromkeys(names)) for names in zip(*samples, strict=True))
    groups = {body: {mode: samples[body, mode] for mode in modes} for body in bodies}
    groups[GROUPED] = {mode: np.array([samples[body, mode].mean() for body in bodies]) for mode in modes}
    # A quick study has too few runs for some of these, which then come out as None.
    with warnings.catch_warnings(action="ignore"):
        return {
            name: {
                "modes": {mode: _describe(values) for mode, values in group.items()},
                "pairs": {
                    f"{a} / {b}": _compare(group[a], group[b], name == GROUPED) for a, b in combinations(modes, 2)
                },
            }
            for name, group in groups.items()
        }


def _describe(values: Floats) -> dict[str, float | None]:
    return _plain(mean=values.mean(), deviation=values.std(ddof=1), shapiro_p=stats.shapiro(values).pvalue)


def _compare(first: Floats, second: Floats, paired: bool) -> dict[str, float | None]:
    variances = first.var(ddof=1), second.var(ddof=1)
    return _plain(
        p=(stats.ttest_rel if paired else stats.ttest_ind)(first, second).pvalue,
        d=(second.mean() - first.mean()) / np.sqrt(np.mean(variances)),
        variance_ratio=variances[1] / variances[0],
    )


def _plain(**numbers: float) -> dict[str, float | None]:
    return {name: float(number) if np.isfinite(number) else None for name, number in numbers.items()}
