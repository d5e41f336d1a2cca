"""Whether a robot's left is the mirror image of its right."""

import numpy as np
from scipy.spatial.distance import cdist

from firmware_bridge.units import Floats
from robot_runtime.description.body import Body
from robot_runtime.generators.anatomy import Mirror

TOLERANCE = 0.004  # in metres, kilograms and newton metres alike


def find_mirror(body: Body, stand: Floats, torque_limit: Floats) -> Mirror | None:
    frames = body.link_frames(stand)[1:]
    masses = [link.inertia.moved(frame) for link, frame in zip(body.links[1:], frames, strict=True)]
    marks = np.column_stack(
        [frames[:, :3, 3], [part.centre for part in masses], [part.mass for part in masses], torque_limit]
    )
    distances = cdist(marks * [1, -1, 1, 1, -1, 1, 1, 1], marks, "chebyshev")
    partners = distances.argmin(axis=1)
    axes = np.array([frame[:3, :3] @ hinge.axis for frame, hinge in zip(frames, body.hinges, strict=True)])
    signs = np.sum(axes * [-1, 1, -1] * axes[partners], axis=1)
    paired = (partners[partners] == np.arange(len(partners))).all()
    if paired and distances.min(axis=1).max() < TOLERANCE and np.abs(signs).min() > 0.99:
        return Mirror(partners, np.sign(signs))
    return None
