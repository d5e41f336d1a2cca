"""The pose of the robot's base, and the interface of anything that measures it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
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
        return cls(np.array([pose.position for pose in poses]), np.array([pose.orientation for pose in poses]))

    def __getitem__(self, index: Any) -> "Pose":
        return Pose(self.position[index], self.orientation[index])

    @property
    def heading(self) -> Floats:
        x, y, z, w = np.moveaxis(self.orientation, -1, 0)
        return np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))

    def tilts_past(self, angle: float) -> np.ndarray:
        """Whether the body's up is further than `angle` from the world's."""
        return 1 - 2 * (self.orientation[..., 0] ** 2 + self.orientation[..., 1] ** 2) < math.cos(angle)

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
