"""The one servo model: a geared DC motor under proportional control.

    torque = clip(stiffness * (setpoint - angle), ±torque_limit) - damping * speed

The damping is the motor's back-EMF, so the speed limit needs no rule of its own:
torque falls to zero at the data sheet's no-load speed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from firmware_bridge.servos.models import ServoModel
from firmware_bridge.units import Flags, Floats, Indices

# With torque off only the gears resist. Shares of the powered damping and of the stall torque.
LIMP_DAMPING = 0.05
LIMP_FRICTION = 0.02


@dataclass(frozen=True)
class Motors:
    """The law's coefficients, one entry per joint."""

    stiffness: Floats
    torque_limit: Floats
    damping: Floats
    inertia: Floats
    friction: Floats

    @classmethod
    def of(cls, models: Sequence[ServoModel]) -> Self:
        stall = np.array([model.stall_torque for model in models])
        return cls(
            stiffness=stall * [model.duty_per_radian for model in models],
            torque_limit=stall,
            damping=stall / [model.no_load_speed for model in models],
            inertia=np.array([model.rotor_inertia for model in models]),
            friction=np.zeros_like(stall),
        )

    @property
    def top_speed(self) -> Floats:
        return self.torque_limit / self.damping

    def torque(self, error: Floats, speed: Floats | float) -> Floats:
        drive = np.minimum(np.maximum(self.stiffness * error, -self.torque_limit), self.torque_limit)
        return drive - self.damping * speed

    def stepped_inertia(self, step: float) -> Floats:
        """Rotor inertia plus the term that makes explicit damping trapezoidal.

        An engine's own implicit damping is applied after its contact solver, which then
        works with the wrong inertia and lets feet slide at long steps.
        """
        return self.inertia + self.damping * step / 2

    def powered(self, share: Floats) -> "Motors":
        """Each motor capped at a share of full drive. A share of zero leaves it limp."""
        limp: Flags = share == 0
        return Motors(
            stiffness=np.where(limp, 0.0, self.stiffness),
            torque_limit=self.torque_limit * share,
            damping=self.damping * np.where(limp, LIMP_DAMPING, 1.0),
            inertia=self.inertia,
            friction=self.friction + limp * LIMP_FRICTION * self.torque_limit,
        )

    def scaled(self, strength: Floats, gain: Floats | float = 1.0) -> "Motors":
        """The whole torque curve times `strength`, and the controller's gain times `gain`."""
        return Motors(
            stiffness=self.stiffness * strength * gain,
            torque_limit=self.torque_limit * strength,
            damping=self.damping * strength,
            inertia=self.inertia,
            friction=self.friction,
        )

    def __getitem__(self, joints: Indices) -> "Motors":
        return Motors(**{name: values[joints] for name, values in vars(self).items()})


def ramps(goals: Floats, steps: int) -> Floats:
    """Setpoints for each step of each tick, from goals with a leading axis of ticks, the first being the start."""
    progress = (np.arange(steps) / steps).reshape(-1, *[1] * (goals.ndim - 1))
    return setpoints(goals[:-1, None], goals[1:, None], progress).reshape(-1, *goals.shape[1:])


def setpoints(start: Floats, goal: Floats, progress: Floats) -> Floats:
    """Where a servo's internal setpoint is on its constant-speed way from `start` to `goal`."""
    return start + (goal - start) * np.minimum(progress, 1.0)
