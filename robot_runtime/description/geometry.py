"""Frames, solid shapes and their inertia. A frame is a 4 x 4 matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from firmware_bridge.units import Floats

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


def frame(position: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Floats:
    """The frame at `position`, turned by roll, pitch and yaw about fixed axes as in URDF."""
    return frames(position, Rotation.from_euler("xyz", rpy))


def frames(position: ArrayLike, rotation: Rotation) -> Floats:
    turned = rotation.as_matrix()
    matrix = np.zeros((*turned.shape[:-2], 4, 4))
    matrix[..., :3, :3] = turned
    matrix[..., :3, 3] = position
    matrix[..., 3, 3] = 1
    return matrix


def rotation_of(matrix: Floats) -> Rotation:
    return Rotation.from_matrix(matrix[..., :3, :3])


@dataclass(frozen=True)
class Inertia:
    """A mass, its centre, and its second moment about that centre."""

    mass: float
    centre: Floats
    spread: Floats

    @classmethod
    def from_tensor(cls, mass: float, tensor: Floats) -> "Inertia":
        return cls(mass, np.zeros(3), np.trace(tensor) / 2 * np.eye(3) - tensor)

    @classmethod
    def total(cls, parts: Sequence["Inertia"]) -> "Inertia":
        mass = sum(part.mass for part in parts)
        if mass == 0:
            return cls(0.0, np.zeros(3), np.zeros((3, 3)))
        centre = np.sum([part.mass * part.centre for part in parts], axis=0) / mass
        spreads = [part.spread + part.mass * np.outer(part.centre - centre, part.centre - centre) for part in parts]
        return cls(mass, centre, np.sum(spreads, axis=0))

    @property
    def tensor(self) -> Floats:
        return np.trace(self.spread) * np.eye(3) - self.spread

    def moved(self, matrix: Floats) -> "Inertia":
        """Under any affine map, a stretch included."""
        linear = matrix[:3, :3]
        return Inertia(self.mass, linear @ self.centre + matrix[:3, 3], linear @ self.spread @ linear.T)

    def times(self, factor: float) -> "Inertia":
        return Inertia(self.mass * factor, self.centre, self.spread * factor)


@dataclass(frozen=True)
class Shape:
    """A solid that fills the box `size` around `frame`. Cylinders and capsules run along z."""

    kind: Literal["box", "sphere", "cylinder", "capsule"]
    size: Floats
    frame: Floats
    collides: bool = True

    def moved(self, matrix: Floats) -> "Shape":
        return replace(self, frame=matrix @ self.frame)

    def filled(self, mass: float) -> Inertia:
        """The inertia at uniform density. A capsule counts as a cylinder."""
        divisors = {"box": (12, 12, 12), "sphere": (20, 20, 20)}.get(self.kind, (16, 16, 12))
        return Inertia(mass, np.zeros(3), np.diag(mass * self.size**2 / divisors)).moved(self.frame)

    def core(self) -> tuple[Floats, float]:
        """Points and a radius: the shape lies within that radius of their convex hull."""
        rounded = self.kind in ("sphere", "capsule")
        radius = float(self.size[0] / 2) if rounded else 0.0
        points = np.unique(_CORNERS * np.maximum(self.size - 2 * radius, 0) + 0.0, axis=0)
        return points @ self.frame[:3, :3].T + self.frame[:3, 3], radius


def box(size: ArrayLike, centre: ArrayLike = (0, 0, 0), collides: bool = True) -> Shape:
    return Shape("box", np.array(size, float), frame(centre), collides)
