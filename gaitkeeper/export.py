"""Writes a robot out, as a starting point to edit or for other tools."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from robot_runtime.description.robot import Robot
from sim_twin.engines.urdf import to_urdf


def export_urdf(robot: Robot) -> str:
    return to_urdf(robot.name, robot.body, np.column_stack([robot.lower, robot.upper]), robot.motors)


def export_yaml(robot: Robot) -> str:
    """A robot file with every default spelled out. The files that it refers to are named in full."""
    document: dict[str, Any] = robot.settings.model_dump(mode="json", exclude_none=True)
    for key in document.keys() & {"urdf", "gait", "repertoire", "steps", "fit"}:
        document[key] = str(Path(robot.path.parent, document[key]).resolve())
    document["legs"] = {leg: [robot.joints[joint] for joint in joints] for leg, joints in robot.legs.items()}
    document["joints"] = {
        servo.joint: {
            "id": servo.id,
            "servo": servo.model.name,
            "range": [_degrees(robot.lower[number]), _degrees(robot.upper[number])],
            "stand": _degrees(robot.stand[number]),
            "rest": _degrees(robot.rest[number]),
        }
        for number, servo in enumerate(robot.servos)
    }
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=110, allow_unicode=True)


def _degrees(angle: float) -> str:
    return f"{math.degrees(angle):.8g}deg"
