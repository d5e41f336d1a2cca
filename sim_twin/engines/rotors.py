"""Rotor inertia for an engine that has none: on the links, which is quick, or on geared links of its own."""

from dataclasses import replace

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.description.body import Body, Link
from robot_runtime.description.geometry import Inertia
from robot_runtime.description.robot import Robot

# The servos' damping is applied explicitly, which is stable while step x rate stays under 2.
STABLE_STEP_RATE = 1.4
GEAR_RATIO = 50.0
ROTOR_MASS = 1e-5


def with_rotors_on_links(body: Body, rotors: Floats, ballast: float = 0.0) -> Body:
    """Each link carries its rotor's inertia about its hinge, and `ballast` about every axis.

    That also makes the whole body harder to turn, which matters if it is light beside its rotors.
    """
    links = [body.links[0]]
    for link, hinge, rotor in zip(body.links[1:], body.hinges, rotors, strict=True):
        tensor = link.inertia.tensor + rotor * np.outer(hinge.axis, hinge.axis) + ballast * np.eye(3)
        inertia = replace(Inertia.from_tensor(link.inertia.mass, tensor), centre=link.inertia.centre)
        links.append(replace(link, inertia=inertia))
    return Body(tuple(links))


def with_geared_rotors(body: Body, rotors: Floats) -> Body:
    """After the body's links comes one more for each hinge, which is to turn `GEAR_RATIO` times as fast as it."""
    extra = (
        Link(
            f"{link.name} rotor",
            link.parent,
            link.origin,
            Inertia.from_tensor(ROTOR_MASS, rotor / GEAR_RATIO**2 * np.eye(3)),
            hinge=replace(hinge, name=f"{hinge.name} rotor"),
        )
        for link, hinge, rotor in zip(body.links[1:], body.hinges, rotors, strict=True)
    )
    return Body((*body.links, *extra))


def stable_step(robot: Robot) -> float:
    """The longest, with rotors on the links. It is short for a body so light that its servos can shake it."""
    masses = _mass_matrix(with_rotors_on_links(robot.body, robot.motors.inertia), robot.stand)
    mobility = np.linalg.inv(masses[6:, 6:]) if robot.mounted else np.linalg.inv(masses)[6:, 6:]
    return STABLE_STEP_RATE / float(np.abs(np.linalg.eigvals(mobility * robot.motors.damping)).max())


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
