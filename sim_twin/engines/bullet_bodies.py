"""Puts the ground and a robot into PyBullet. Each function returns the new body's id."""

import tempfile
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np

from firmware_bridge.servos.motors import Motors
from firmware_bridge.units import Floats
from robot_runtime.description.body import Body
from robot_runtime.description.robot import Robot
from sim_twin.engines.rotors import GEAR_RATIO, with_geared_rotors, with_rotors_on_links
from sim_twin.engines.urdf import to_urdf


class Parts(NamedTuple):
    """`stops`, `motors` and the inertias of their `rotors` have a row for each hinge of the body."""

    body: Body
    stops: Floats
    motors: Motors
    rotors: Floats
    mounted: bool


def add_ground(
    bullet: ModuleType, client: int, robot: Robot, friction: float, at: tuple[float, float], reach: float
) -> int:
    """A plane is exact for round feet. It meets a flat foot one corner at a time, so those get a slab."""
    feet = (robot.body.links[leg[-1] + 1] for leg in robot.legs.values())
    if any(shape.kind == "box" for foot in feet for shape in foot.shapes):
        slab = {"halfExtents": (reach, reach, 1), "collisionFramePosition": (0, 0, -1)}
        shape = bullet.createCollisionShape(bullet.GEOM_BOX, **slab, physicsClientId=client)
    else:
        shape = bullet.createCollisionShape(bullet.GEOM_PLANE, physicsClientId=client)
    ground = bullet.createMultiBody(0, shape, basePosition=(*at, 0), physicsClientId=client)
    bullet.changeDynamics(ground, -1, lateralFriction=friction, physicsClientId=client)
    return ground


def add_geared_robot(bullet: ModuleType, client: int, parts: Parts) -> int:
    """Its joints come first, and then their rotors in the same order."""
    count, here = len(parts.rotors), {"physicsClientId": client}
    endless = np.tile((1.0, -1.0), (count, 1))  # a range that is inside out has no stops
    geared = parts._replace(
        body=with_geared_rotors(parts.body, parts.rotors),
        stops=np.vstack([parts.stops, endless]),
        motors=parts.motors[np.tile(np.arange(count), 2)],
    )
    robot = _add(bullet, client, geared)
    for joint, rotor in enumerate(range(count, 2 * count)):
        bullet.setJointMotorControl2(robot, rotor, bullet.VELOCITY_CONTROL, force=0, **here)
        pair = robot, rotor, robot, joint
        gear = bullet.createConstraint(*pair, bullet.JOINT_GEAR, (1, 0, 0), (0, 0, 0), (0, 0, 0), **here)
        bullet.changeConstraint(gear, gearRatio=-GEAR_RATIO, maxForce=1e4, **here)
    return robot


def add_ballasted_robot(bullet: ModuleType, client: int, parts: Parts) -> int:
    """PyBullet's loader refuses tensors as lopsided as a rotor makes them, so a ballast is taken off after it."""
    ballast = float(parts.rotors.max(initial=0))
    robot = _add(bullet, client, parts._replace(body=with_rotors_on_links(parts.body, parts.rotors, ballast)))
    for link in range(len(parts.rotors)):
        moments = np.array(bullet.getDynamicsInfo(robot, link, physicsClientId=client)[2]) - ballast
        bullet.changeDynamics(robot, link, localInertiaDiagonal=moments, physicsClientId=client)
    return robot


def _add(bullet: ModuleType, client: int, parts: Parts) -> int:
    flags = bullet.URDF_USE_INERTIA_FROM_FILE | bullet.URDF_USE_SELF_COLLISION | bullet.URDF_USE_IMPLICIT_CYLINDER
    flags |= bullet.URDF_MAINTAIN_LINK_ORDER
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "robot.urdf"
        path.write_text(to_urdf("robot", parts.body, parts.stops, parts.motors), "utf-8")
        robot = bullet.loadURDF(str(path), useFixedBase=parts.mounted, flags=flags, physicsClientId=client)
    bullet.changeDynamics(robot, -1, linearDamping=0, angularDamping=0, maxJointVelocity=1e4, physicsClientId=client)
    for link in range(-1, len(parts.rotors)):
        bullet.changeDynamics(robot, link, lateralFriction=1, physicsClientId=client)
    return robot
