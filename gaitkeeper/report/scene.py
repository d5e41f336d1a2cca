"""A walk as plain data for `stage.js` to draw."""

from typing import Any

import numpy as np

from robot_runtime.control.walk import Walk
from robot_runtime.description.body import Body
from robot_runtime.description.robot import Robot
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


def scene(robot: Robot, walk: Walk) -> dict[str, Any]:
    """What the servos and the pose source reported, on the body as it was damaged."""
    world = World(robot.body)
    slip = np.zeros(len(robot.servos))
    for damage in walk.damage:
        joints = damage.joints(robot.servos)
        if damage.changes_body:
            world = world.damaged(damage, [robot.joints[joint] for joint in np.flatnonzero(joints)])
        slip += joints * (damage.value if damage.kind == "slip" else 0)
    frames, angles = [], robot.stand
    for senses in walk.senses:
        angles = np.where(senses.reading.answered, senses.reading.position, angles)
        if senses.pose:
            frames.append(
                np.concatenate([senses.pose.position, senses.pose.orientation, angles + slip]).round(4).tolist()
            )
    return {"links": skeleton(robot, world.body), "frames": frames, "period": walk.period}
