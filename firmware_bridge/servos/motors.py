"""The one servo model: a geared DC motor under proportional control.

    torque = clip(stiffness * (setpoint - angle), ±torque_limit) - damping * speed

The damping is the motor's back-EMF, so the speed limit needs no rule of its own:
torque falls to zero at the no-load speed. A fitted servo adds a delay, a peak torque and friction,
and a worn one backlash.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from firmware_bridge.servos.models import ServoFit, ServoModel
from firmware_bridge.units import Flags, Floats, Indices

STALL_LOAD, STALL_SPEED = 0.9, 0.1  # a share of the torque cap, and rad/s: pushing this hard, this slowly, is straining


@dataclass(frozen=True)
class Motors:
    """The law's coefficients, one entry per joint. `ServoFit` explains all but `backlash`, the play in radians."""

    stiffness: Floats
    torque_limit: Floats
    damping: Floats
    inertia: Floats
    friction: Floats
    peak_torque: Floats
    load_friction: Floats
    square_friction: Floats
    limp_damping: Floats
    limp_friction: Floats
    delay: Floats
    backlash: Floats

    @classmethod
    def of(cls, models: Sequence[ServoModel]) -> Self:
        fits = [model.fit or model.data_sheet for model in models]
        return cls.from_fits({name: np.array([getattr(fit, name) for fit in fits]) for name in ServoFit.model_fields})

    @classmethod
    def from_fits(cls, fits: Mapping[str, Floats]) -> Self:
        stall = fits["stall_torque"]
        return cls(
            stiffness=stall * fits["duty_per_radian"],
            torque_limit=stall,
            damping=stall / fits["no_load_speed"],
            backlash=np.zeros_like(stall),
            **{name: fits[name] for name in fits.keys() & cls.__dataclass_fields__.keys()},
        )

    @property
    def top_speed(self) -> Floats:
        return self.torque_limit / self.damping

    @cached_property
    def is_plain(self) -> bool:
        """Whether the short law is all there is, so that an engine's own actuators and friction can apply it."""
        unclipped = (self.peak_torque >= 2 * self.torque_limit).all()
        return bool(unclipped and not (self.load_friction.any() or self.square_friction.any() or self._has_play))

    @cached_property
    def _has_play(self) -> bool:
        return bool(self.backlash.any())

    def plain_torque(self, error: Floats, speed: Floats | float) -> Floats:
        drive = np.minimum(np.maximum(self.stiffness * error, -self.torque_limit), self.torque_limit)
        return drive - self.damping * speed

    def torque(self, error: Floats, speed: Floats | float) -> Floats:
        if self._has_play:
            error = error - np.minimum(np.maximum(error, -self.backlash / 2), self.backlash / 2)
        torque = self.plain_torque(error, speed)
        return torque if self.is_plain else np.minimum(np.maximum(torque, -self.peak_torque), self.peak_torque)

    def is_straining(self, torque: Floats, speed: Floats) -> Flags:
        return (np.abs(torque) > STALL_LOAD * self.torque_limit) & (np.abs(speed) < STALL_SPEED)

    def friction_at(self, torque: Floats) -> Floats:
        """The most that the gears can resist with, while the motor gives this torque."""
        size = np.abs(torque)
        return self.friction + size * (self.load_friction + size * self.square_friction)

    def next_speed(self, error: Floats, speed: Floats, step: float, load: Floats | float, inertia: Floats) -> Floats:
        """After one step of a lone shaft, under an outside torque. Friction can stop it, but never reverse it."""
        torque, mobility = self.torque(error, speed), step / inertia
        speed, grip = speed + (torque + load) * mobility, self.friction_at(torque) * mobility
        return speed - np.minimum(np.maximum(speed, -grip), grip)

    def stepped_inertia(self, step: float) -> Floats:
        """Rotor inertia plus the term that makes explicit damping trapezoidal.

        An engine's own implicit damping is applied after its contact solver, which then
        works with the wrong inertia and lets feet slide at long steps.
        """
        return self.inertia + self.damping * step / 2

    def powered(self, share: Floats) -> "Motors":
        """Each motor capped at a share of full drive. A share of zero leaves it limp."""
        limp: Flags = share == 0
        return replace(
            self,
            stiffness=self.stiffness * ~limp,
            torque_limit=self.torque_limit * share,
            damping=np.where(limp, self.limp_damping, self.damping),
            friction=np.where(limp, np.maximum(self.limp_friction, self.friction), self.friction),
            load_friction=self.load_friction * ~limp,
            square_friction=self.square_friction * ~limp,
        )

    def scaled(self, strength: Floats, gain: Floats | float = 1.0) -> "Motors":
        """The whole torque curve times `strength`, and the controller's gain times `gain`."""
        return replace(
            self,
            stiffness=self.stiffness * strength * gain,
            torque_limit=self.torque_limit * strength,
            peak_torque=self.peak_torque * strength,
            damping=self.damping * strength,
        )

    def __getitem__(self, joints: Indices) -> "Motors":
        return Motors(**{name: getattr(self, name)[joints] for name in self.__dataclass_fields__})


def ramps(goals: Floats, steps: int) -> Floats:
    """Setpoints for each step of each tick, from goals with a leading axis of ticks, the first being the start."""
    progress = (np.arange(steps) / steps).reshape(-1, *[1] * (goals.ndim - 1))
    return setpoints(goals[:-1, None], goals[1:, None], progress).reshape(-1, *goals.shape[1:])


def setpoints(start: Floats, goal: Floats, progress: Floats) -> Floats:
    """Where a servo's internal setpoint is on its constant-speed way from `start` to `goal`."""
    return start + (goal - start) * np.minimum(progress, 1.0)


def delayed(rows: Floats, steps: Floats) -> Floats:
    """Each column as it was that many rows earlier. Before the first row, it was as in the first."""
    if not steps.any():
        return rows
    places = np.maximum(np.arange(len(rows)).reshape(-1, *[1] * (rows.ndim - 1)) - steps, 0)
    before, after = (np.take_along_axis(rows, ends(places).astype(int), 0) for ends in (np.floor, np.ceil))
    return before + (after - before) * (places % 1)
