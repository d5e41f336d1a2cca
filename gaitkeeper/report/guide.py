"""Pictures and words for the person at the bench: the zero pose, and each joint's positive direction."""

import tempfile
from pathlib import Path

import numpy as np

from gaitkeeper.report.pages import render
from gaitkeeper.report.scene import skeleton, standing_pose
from robot_runtime.description.robot import Robot
from robot_runtime.storage.files import write_text

WAYS = (("backward", "forward"), ("to the robot's right", "to the robot's left"), ("down", "up"))


def positive_way(robot: Robot, joint: int, sign: int = 1) -> str:
    """Where a growing angle, or with a negative sign a falling one, takes the link that the joint moves."""
    link, frame = robot.body.links[joint + 1], robot.body.link_frames(0 * robot.stand)[joint + 1]
    axis = sign * robot.body.hinges[joint].axis
    velocity = frame[:3, :3] @ np.cross(axis, link.inertia.centre)
    if np.linalg.norm(velocity) > 1e-3:
        along = int(np.abs(velocity).argmax())
        return WAYS[along][int(velocity[along] > 0)]
    spin = frame[:3, :3] @ axis
    along = int(np.abs(spin).argmax())
    return f"{'anti' * int(spin[along] > 0)}clockwise, seen from {('the front', 'the left', 'above')[along]}"


def write_guide(robot: Robot) -> Path:
    path = Path(tempfile.mkdtemp(prefix="gaitkeeper-")) / "guide.html"
    joints = [
        {"name": servo.joint, "id": servo.id, "way": positive_way(robot, number)}
        for number, servo in enumerate(robot.servos)
    ]
    data = {"links": skeleton(robot, robot.body), "height": standing_pose(robot).position[2].item()}
    write_text(path, render("guide.html", robot=robot, joints=joints, data=data))
    return path
