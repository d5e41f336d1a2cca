"""What a trial tells a learner, and the paper's fitness."""

from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np

from firmware_bridge.units import Flags, Floats
from robot_runtime.pose.source import Pose


@dataclass(frozen=True)
class Courses:
    """One row per trial. Places and velocities are complex: forward of the start, plus i times left of it.

    A steady gait walks an arc, which `velocity` (at the start) and `turning` (rad/s) describe.
    A trial is `sound` unless the robot fell, dragged its body or struck itself.
    """

    end: np.ndarray
    velocity: np.ndarray
    turning: Floats
    sound: Flags

    @classmethod
    def of(cls, poses: Pose, times: Floats, sound: Flags) -> Self:
        """From poses shaped (trials, times)."""
        places = poses.travel_since(poses[:, :1]) @ np.array([1, 1j])
        centred = times - times.mean()
        turning = np.unwrap(poses.heading) @ centred / (centred @ centred)
        straightened = np.diff(places) * np.exp(-0.5j * turning[:, None] * (times[1:] + times[:-1]))
        return cls(places[:, -1], straightened.sum(axis=1) / times[-1], turning, sound)

    @classmethod
    def failed(cls, count: int) -> Self:
        return cls(np.zeros(count, complex), np.zeros(count, complex), np.zeros(count), np.zeros(count, bool))

    def __add__(self, more: "Courses") -> "Courses":
        return Courses(*map(np.concatenate, zip(astuple(self), astuple(more), strict=True)))

    def __getitem__(self, rows: Any) -> "Courses":
        return Courses(*(values[rows] for values in vars(self).values()))

    def __len__(self) -> int:
        return len(self.end)


def arc_end(velocity: np.ndarray, turning: Floats, seconds: Floats | float) -> np.ndarray:
    turn = turning * seconds
    return velocity * seconds * np.sinc(turn / (2 * np.pi)) * np.exp(0.5j * turn)


def fitness(end: np.ndarray, direction: float) -> Floats:
    """Van Diggelen et al., equation 6: the signed square of the way made good, less the square of the deviation."""
    aligned = end * np.exp(-1j * direction)
    return aligned.real * np.abs(aligned.real) - aligned.imag**2
