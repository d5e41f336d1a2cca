"""How learning and recovery compare steered gaits."""

from dataclasses import dataclass

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.gaits.steering import Steering


@dataclass(frozen=True)
class MeritSettings:
    crab_cost: float = 1.0  # share of the speed that is given up for each radian of crabbing, squared
    poor_steering_cost: float = 0.5  # share that is given up if the gait cannot turn one way at all
    # Loads, as RMS shares of the stall torque. Above the first a servo runs hot, and near the second a worn one stalls.
    cool_load: float = 0.42
    hopeless_load: float = 0.65
    # Tilts, in radians. A gait that rocks beyond the first is bouncing, and steers differently on every floor.
    calm_tilt: float = 0.25
    hopeless_tilt: float = 0.6
    # A new gait must beat the old by more than two walks of one gait differ.
    clear_share: float = 0.05
    clear_speed: float = 0.004  # m/s


SETTINGS = MeritSettings()


def steerability(steering: Steering, enough: float) -> float:
    """The share of a gait's speed that counts, given how it crabs, and whether it can turn at `enough` rad/s."""
    lacking = float(np.clip(1 - steering.authority / enough, 0, 2))
    crab = float(np.angle(steering.velocity))
    return max(0.0, 1 - SETTINGS.poor_steering_cost * lacking - SETTINGS.crab_cost * crab**2)


def coolness(load: Floats) -> Floats:
    """The share of a gait's worth that counts, given its load. Servos that report none cost nothing."""
    return np.interp(np.nan_to_num(load), (SETTINGS.cool_load, SETTINGS.hopeless_load), (1, 0))


def gentleness(load: Floats, tilt: Floats) -> Floats:
    """Likewise, given its load and how far it rocks."""
    return coolness(load) * np.interp(np.nan_to_num(tilt), (SETTINGS.calm_tilt, SETTINGS.hopeless_tilt), (1, 0))


def is_clearly_better(new: float, old: float) -> bool:
    """Of two speeds."""
    return new > old + SETTINGS.clear_share * abs(old) + SETTINGS.clear_speed
