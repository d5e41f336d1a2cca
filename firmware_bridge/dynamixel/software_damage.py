"""Damage that a healthy, real robot can be made to act out."""

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput
from firmware_bridge.units import Flags, Floats

KINDS = ("unpower", "lock", "weaken", "offset", "noise")
LOCKING_SPEED = 0.5  # rad/s


class SoftwareDamage:
    def __init__(self, count: int) -> None:
        self.unpowered = np.zeros(count, bool)
        self.strength = np.ones(count)
        self._offset, self._noise = np.zeros((2, count))
        self._locks, self._goals = np.full((2, count), np.nan)
        self._rng = np.random.default_rng(0)

    def check(self, damage: Damage) -> None:
        if damage.kind not in KINDS:
            raise BadInput(
                f"Software cannot do {damage} to a real robot. Use one of {', '.join(KINDS)}, or give it to `emulate`."
            )

    def add(self, damage: Damage, joints: Flags) -> None:
        match damage.kind:
            case "unpower":
                self.unpowered |= joints
            case "lock":
                self._locks[joints] = damage.value
            case "weaken":
                self.strength[joints] *= damage.value
            case "offset":
                self._offset[joints] += damage.value
            case "noise":
                self._noise[joints] = abs(damage.value)

    def apply(self, goals: Floats, seconds: float) -> Floats:
        """The goals as the damaged robot would follow them. A locked joint goes to its angle gently."""
        before, stride = np.where(np.isnan(self._goals), goals, self._goals), LOCKING_SPEED * seconds
        free = goals + self._offset + self._rng.normal(0, 1, len(goals)) * self._noise
        self._goals = np.where(np.isnan(self._locks), free, np.clip(self._locks, before - stride, before + stride))
        return self._goals
