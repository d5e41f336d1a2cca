"""Whether a robot's left is the mirror image of its right."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from firmware_bridge.units import Floats, Indices

if TYPE_CHECKING:
    from robot_runtime.description.robot import Robot

TOLERANCE = 0.004  # in metres, kilograms and newton metres alike


class Mirror(NamedTuple):
    """Each joint's opposite number, which is itself on the midline, and the sign of the mirrored motion."""

    partners: Indices
    signs: Floats


def find_mirror(robot: "Robot") -> Mirror | None:
    frames = robot.body.link_frames(robot.stand)[1:]
    masses = [link.inertia.moved(frame) for link, frame in zip(robot.body.links[1:], frames, strict=True)]
    marks = np.column_stack(
        [frames[:, :3, 3], [part.centre for part in masses], [part.mass for part in masses], robot.motors.torque_limit]
    )
    distances = cdist(marks * [1, -1, 1, 1, -1, 1, 1, 1], marks, "chebyshev")
    partners = distances.argmin(axis=1)
    axes = np.array([frame[:3, :3] @ hinge.axis for frame, hinge in zip(frames, robot.body.hinges, strict=True)])
    signs = np.sum(axes * [-1, 1, -1] * axes[partners], axis=1)
    paired = (partners[partners] == np.arange(len(partners))).all()
    if paired and distances.min(axis=1).max() < TOLERANCE and np.abs(signs).min() > 0.99:
        return Mirror(partners, np.sign(signs))
    return None
