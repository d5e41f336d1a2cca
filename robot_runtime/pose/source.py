"""The pose of the robot's base, and the interface of anything that measures it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from firmware_bridge.units import Floats


@dataclass(frozen=True)
class Pose:
    """A position in metres and a quaternion (x, y, z, w), with any leading batch axes."""

    position: Floats
    orientation: Floats

    @classmethod
    def on_floor(cls, x: float, y: float, heading: float, height: float = 0.0) -> "Pose":
        return cls(np.array([x, y, height]), np.array([0, 0, math.sin(heading / 2), math.cos(heading / 2)]))

    @classmethod
    def stack(cls, poses: Sequence["Pose"]) -> "Pose":
        """Along a new axis of time, after any batch axes."""
        positions, orientations = [pose.position for pose in poses], [pose.orientation for pose in poses]
        return cls(np.stack(positions, axis=-2), np.stack(orientations, axis=-2))

    @classmethod
    def unknown(cls, *shape: int) -> "Pose":
        return cls(np.full((*shape, 3), np.nan), np.full((*shape, 4), np.nan))

    def __getitem__(self, index: Any) -> "Pose":
        return Pose(self.position[index], self.orientation[index])

    @cached_property
    def heading(self) -> Floats:
        x, y, z, w = (self.orientation[..., axis] for axis in range(4))
        return np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))

    @property
    def place(self) -> np.ndarray:
        """On the floor, as x plus i times y."""
        return self.position[..., 0] + 1j * self.position[..., 1]

    @property
    def tilt(self) -> Floats:
        """The angle between the body's up and the world's."""
        return 2 * np.arcsin(np.minimum(np.hypot(self.orientation[..., 0], self.orientation[..., 1]), 1))

    def travel_since(self, start: "Pose") -> Floats:
        """Metres forward and to the left, along the heading at `start`."""
        dx, dy, _ = np.moveaxis(self.position - start.position, -1, 0)
        cos, sin = np.cos(start.heading), np.sin(start.heading)
        return np.stack([cos * dx + sin * dy, cos * dy - sin * dx], axis=-1)

    def motion_since(self, start: "Pose") -> Floats:
        """Travel forward and left, the turn, and then how far the body's nose and left side now point up."""
        x, y, z, w = np.moveaxis(self.orientation, -1, 0)
        turn = np.angle(np.exp(1j * (self.heading - start.heading)))
        return np.concatenate(
            [self.travel_since(start), np.stack([turn, 2 * (x * z - w * y), 2 * (y * z + w * x)], -1)], -1
        )


class PoseSource(Protocol):
    def pose(self) -> Pose | None:
        """The pose now, or None while tracking is lost."""
