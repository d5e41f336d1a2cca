"""Bodies written as a box with limbs of rods."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from robot_runtime.description.body import Body, Hinge, Link, check_size
from robot_runtime.description.geometry import Shape, box, frame
from robot_runtime.storage.documents import ANY_CASE, Angle, Section

Length = Annotated[float, Field(ge=0.001, le=5)]
Mass = Annotated[float, Field(gt=0, le=100)]
Coordinate = Annotated[float, Field(ge=-5, le=5)]


class Base(Section):
    size: tuple[Length, Length, Length]
    mass: Mass


class Segment(Section):
    """A joint and the rod that it moves. The rod runs along its own x axis."""

    joint: str
    axis: Annotated[Literal["x", "y", "z", "-x", "-y", "-z"], ANY_CASE]
    length: Length
    mass: Mass
    radius: Length = 0.015
    pitch: Angle = 0.0
    range: tuple[Angle, Angle] = (-math.pi / 2, math.pi / 2)


class Limb(Section):
    at: tuple[Coordinate, Coordinate, Coordinate]
    heading: Angle = 0.0
    segments: list[Segment] = Field(min_length=1)


def limbed_body(base: Base, limbs: Mapping[str, Limb]) -> Body:
    trunk = box(base.size)
    parts = [Link("base", None, np.eye(4), trunk.filled(base.mass), (trunk,))]
    for limb_name, limb in limbs.items():
        parent, mount = "base", frame(limb.at, (0, 0, limb.heading))
        for segment in limb.segments:
            check_size(len(parts))
            name = f"{limb_name}_{segment.joint}"
            axis = np.eye(3)["xyz".index(segment.axis[-1])] * (-1 if "-" in segment.axis else 1)
            width = 2 * segment.radius
            size = np.array([width, width, max(segment.length, width)])
            rod = Shape("capsule", size, frame((segment.length / 2, 0, 0), (0, math.pi / 2, 0)))
            origin = mount @ frame(rpy=(0, segment.pitch, 0))
            parts.append(Link(name, parent, origin, rod.filled(segment.mass), (rod,), Hinge(name, axis, segment.range)))
            parent, mount = name, frame((segment.length, 0, 0))
    return Body.assemble(parts)
