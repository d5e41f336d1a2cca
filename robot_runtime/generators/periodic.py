"""The periodic controller of Cully et al. (2015): six parameters for each three-joint leg."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Flags, Floats, Indices
from robot_runtime.generators.anatomy import Anatomy
from robot_runtime.generators.generator import Generator, Waveform
from robot_runtime.storage.documents import Angle

SAMPLES = 100


def _smoothed_square_waves() -> Floats:
    """Row d is +1 for d samples and then -1, smoothed by a circular Gaussian."""
    squares = np.where(np.arange(SAMPLES) < np.arange(SAMPLES + 1)[:, None], 1.0, -1.0)
    shifts = np.arange(-10, 11)
    weights = np.exp(-(shifts**2) / (2 * 3.0**2))
    return np.average([np.roll(squares, shift, axis=1) for shift in shifts], axis=0, weights=weights)


_WAVES = _smoothed_square_waves()


def _sample(share: Floats | float) -> np.ndarray:
    # The nudge keeps 0.35 * 100 from falling into sample 34.
    return np.asarray(np.floor(share * SAMPLES + 1e-4), int)


class Periodic(Generator):
    """For each leg: amplitude, phase and duty of the hip's swing, then the same for its lift."""

    kind: Literal["periodic"] = "periodic"
    frequency: float = Field(default=1.0, gt=0, le=4)
    swing: Angle = math.pi / 8
    lift: Angle = math.pi / 4

    def size(self, robot: Anatomy) -> int:
        if not robot.legs or any(len(joints) != 3 for joints in robot.legs.values()):
            raise BadInput("The periodic generator needs legs of three joints: hip, lift and knee. Use `cpg` instead.")
        return 6 * len(robot.legs)

    def waveform(self, robot: Anatomy, parameters: Floats) -> Waveform:
        hips, lifts, knees = np.array(list(robot.legs.values())).T
        amplitude, phase, duty = (parameters[..., 0::3], _sample(parameters[..., 1::3]), _sample(parameters[..., 2::3]))

        def angles(seconds: Floats | float) -> Floats:
            signal = amplitude * _WAVES[duty, (_sample(seconds * self.frequency)[..., None] + phase) % SAMPLES]
            offsets = np.zeros((*signal.shape[:-1], len(robot.servos)))
            offsets[..., hips] = self.swing * signal[..., 0::2]
            offsets[..., lifts] = self.lift * signal[..., 1::2]
            offsets[..., knees] = -offsets[..., lifts]  # keeps the shin vertical
            return robot.stand + offsets

        return angles

    def stride_seconds(self, robot: Anatomy, parameters: Floats) -> float:
        return 1 / self.frequency

    def strokes(self, robot: Anatomy, parameters: Floats) -> tuple[Floats, np.ndarray, Floats]:
        """Each square wave's first harmonic, and its mean."""
        amplitude, phase, duty = parameters[:, 0::3], parameters[:, 1::3], parameters[:, 2::3]
        strokes = amplitude * np.sin(math.pi * duty) * np.exp(1j * math.tau * (phase - duty / 2))
        return np.ones(len(parameters)), strokes, amplitude * (2 * duty - 1)

    def phases(self, robot: Anatomy) -> Flags:
        return np.arange(self.size(robot)) % 3 == 1

    def groups(self, robot: Anatomy) -> Indices:
        return np.arange(self.size(robot)) // 6

    def mirror_images(self, robot: Anatomy, parameters: Floats) -> Floats | None:
        driven = [joint for hip, lift, _ in robot.legs.values() for joint in (hip, lift)]
        if robot.mirror is None or set(robot.mirror.partners[driven]) != set(driven):
            return None
        opposite = [driven.index(joint) for joint in robot.mirror.partners[driven]]
        waves = parameters.reshape(*parameters.shape[:-1], len(driven), 3)[..., opposite, :]
        amplitude, phase, duty = waves[..., 0], _sample(waves[..., 1]), _sample(waves[..., 2])
        # Upside down, a square wave is high for the rest of the stride, from where it used to fall.
        flipped = np.stack([amplitude, (phase - duty) % SAMPLES / SAMPLES, (SAMPLES - duty) / SAMPLES], axis=-1)
        return np.where(robot.mirror.signs[driven, None] < 0, flipped, waves).reshape(parameters.shape)
