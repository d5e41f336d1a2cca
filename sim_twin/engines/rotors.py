"""Rotor inertia for an engine that has none, and the step at which its servos stay stable."""

from dataclasses import replace

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.description.body import Body
from robot_runtime.description.geometry import Inertia
from robot_runtime.description.robot import Robot

# The servos' damping is applied explicitly, which is stable while step x rate stays under 2.
STABLE_STEP_RATE = 1.4
MIN_STEP = 1 / 500


def with_rotors(body: Body, rotors: Floats, padding: Floats) -> Body:
    """Each link carries its rotor's inertia about its hinge, and its `padding` about every axis."""
    extras = [np.zeros((3, 3))] + [
        rotor * np.outer(hinge.axis, hinge.axis) for rotor, hinge in zip(rotors, body.hinges, strict=True)
    ]
    links = []
    for link, extra, pad in zip(body.links, extras, padding, strict=True):
        inertia = Inertia.from_tensor(link.inertia.mass, link.inertia.tensor + extra + pad * np.eye(3))
        links.append(replace(link, inertia=replace(inertia, centre=link.inertia.centre)))
    return Body(tuple(links))


def stable_step(robot: Robot) -> tuple[float, float]:
    """The longest stable step, and the inertia to add to a base so light that its servos would shake it."""
    padding = np.zeros(len(robot.body.links))
    while True:
        masses = _mass_matrix(with_rotors(robot.body, robot.motors.inertia, padding), robot.stand)
        mobility = np.linalg.inv(masses[6:, 6:]) if robot.mounted else np.linalg.inv(masses)[6:, 6:]
        step = STABLE_STEP_RATE / float(np.abs(np.linalg.eigvals(mobility * robot.motors.damping)).max())
        if step >= MIN_STEP or padding[0] > robot.motors.inertia.sum():
            return step, float(padding[0])
        padding[0] = 2 * padding[0] + 1e-6


def _mass_matrix(body: Body, angles: Floats) -> Floats:
    """For the base's six freedoms, then the joints."""
    freedoms = 6 + len(angles)
    masses = np.zeros((freedoms, freedoms))
    # Each link's spin, and the velocity of its point at the base's origin, for a unit of each freedom.
    twists = [np.eye(6, freedoms)]
    for number, (link, place) in enumerate(zip(body.links, body.link_frames(angles), strict=True)):
        if link.hinge:
            axis = place[:3, :3] @ link.hinge.axis
            twists.append(twists[body.parents[number - 1]].copy())
            twists[-1][:, 5 + number] = *axis, *np.cross(place[:3, 3], axis)
        inertia, spin = link.inertia.moved(place), twists[-1][:3]
        velocity = twists[-1][3:] + np.cross(spin.T, inertia.centre).T
        masses += spin.T @ inertia.tensor @ spin + inertia.mass * velocity.T @ velocity
    return masses
