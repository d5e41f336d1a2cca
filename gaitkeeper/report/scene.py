"""A walk as plain data for `stage.js` to draw."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from firmware_bridge.damage import Damage
from robot_runtime.core.observation import Observation
from robot_runtime.description.body import Body
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose
from sim_twin.world import World


def skeleton(robot: Robot, body: Body) -> list[dict[str, Any]]:
    """Each link's place in the tree and its solids, each solid as points and a radius."""
    return [
        {
            "parent": body.parents[number - 1] if number else None,
            "joint": robot.joints.index(link.hinge.name) if link.hinge else None,
            "axis": link.hinge.axis.tolist() if link.hinge else None,
            "origin": link.origin[:3].round(5).tolist(),
            "solids": [
                {"points": points.round(4).tolist(), "radius": radius}
                for points, radius in (shape.core() for shape in link.shapes)
            ],
        }
        for number, link in enumerate(body.links)
    ]


def standing_pose(robot: Robot) -> Pose:
    """Where to draw a base whose pose is not measured."""
    return Pose.on_floor(0, 0, 0, robot.settings.mounted_at or robot.body.clearance(robot.stand))


def scene(robot: Robot, moments: Iterable[Observation], applied: Sequence[Damage] = ()) -> dict[str, Any]:
    """What the servos and the pose source reported, on the body as it was damaged."""
    world = World(robot.body)
    slip = np.zeros(len(robot.servos))
    for damage in applied:
        joints = damage.joints(robot.servos)
        if damage.changes_body:
            world = world.damaged(damage, [robot.joints[joint] for joint in np.flatnonzero(joints)])
        slip += joints * (damage.value if damage.kind == "slip" else 0)
    frames, angles, pose = [], robot.stand, standing_pose(robot)
    for observation in moments:
        angles = np.where(observation.reading.answered, observation.reading.position, angles)
        pose = observation.pose if observation.pose and not robot.mounted else pose
        frames.append(np.concatenate([pose.position, pose.orientation, angles + slip]).round(4).tolist())
    return {"links": skeleton(robot, world.body), "frames": frames, "period": robot.period}
