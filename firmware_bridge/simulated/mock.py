"""The mock back end: servos that lag their goals, with no body to carry."""

from collections.abc import Sequence

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput
from firmware_bridge.servos.models import Servo
from firmware_bridge.servos.motors import Motors
from firmware_bridge.simulated.backend import SimulatedBackend
from firmware_bridge.simulated.mechanism import Mechanism
from firmware_bridge.units import Flags, Floats


class FreeShafts(Mechanism):
    """Output shafts with nothing on them."""

    step_seconds = 0.005

    def __init__(self, angles: Floats) -> None:
        self.attached = np.ones(len(angles), bool)
        self.place(angles)

    def place(self, angles: Floats) -> None:
        self._angles, self._speeds = np.array(angles, float), np.zeros(len(angles))

    def fit(self, motors: Motors, jams: Floats) -> None:
        self._motors, self._jams = motors, jams

    def step(self, setpoints: Floats) -> None:
        step, jammed = self.step_seconds, ~np.isnan(self._jams)
        inertia = self._motors.stepped_inertia(step)
        for setpoint in setpoints:
            self._speeds = self._motors.next_speed(setpoint - self._angles, self._speeds, step, 0, inertia) * ~jammed
            self._angles = np.where(jammed, self._jams, self._angles + step * self._speeds)

    def joint_state(self) -> tuple[Floats, Floats]:
        return self._angles, self._speeds

    def reshape(self, damage: Damage, joints: Flags) -> None:
        self.attached = self.attached & ~joints

    def close(self) -> None:
        """There is nothing to free."""


class MockBackend(SimulatedBackend):
    def __init__(self, servos: Sequence[Servo], angles: Floats, seed: int = 0) -> None:
        super().__init__(servos, FreeShafts(angles), seed)

    def check_damage(self, damage: Damage) -> None:
        super().check_damage(damage)
        if damage.changes_body and damage.kind != "remove":
            raise BadInput(f"The mock has no body, so {damage} would do nothing. Use the twin or batch back end.")
