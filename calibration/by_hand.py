"""Reads limp servos while a person moves them, and draws conclusions."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Literal

from firmware_bridge.dynamixel.joint import joint_angle
from firmware_bridge.dynamixel.port import Port
from firmware_bridge.dynamixel.scan import Found, group_of
from firmware_bridge.errors import RunFailed
from firmware_bridge.servos.models import servo_model
from robot_runtime.description.calibration import Calibration, JointCalibration
from robot_runtime.description.robot import Robot

CLEARLY_MOVED = 0.15  # rad
End = Literal["lower", "upper"]


class Encoders:
    def __init__(self, port: Port, servos: Mapping[str, Found]) -> None:
        self._port, self.servos = port, dict(servos)

    def require_limp(self) -> None:
        if any(servo.registers.get("torque_enable") for servo in self.servos.values()):
            raise RunFailed(
                "Torque is on, so nothing can be moved by hand. Support the robot, and run `gaitkeeper release`."
            )

    def read(self) -> dict[str, int]:
        """Each servo's count within one turn."""
        groups = defaultdict(list)
        counts: dict[str, int] = {}
        for name, servo in self.servos.items():
            groups[servo.baud, servo.protocol, servo.model_name].append(name)
        for (*_, model), names in groups.items():
            ids = {self.servos[name].id: name for name in names}
            answers = group_of(self._port, self.servos[names[0]]).read(list(ids), ["position"])
            counts |= {ids[servo]: answer["position"] % servo_model(model).ticks for servo, answer in answers.items()}
        if silent := [name for name in self.servos if name not in counts]:
            raise RunFailed(f"{', '.join(silent)} stopped answering. Check the cables, and run this again.")
        return counts

    def turned(self, before: Mapping[str, int]) -> dict[str, float]:
        """Radians since `before`, the short way round."""
        return {
            name: joint_angle(servo_model(self.servos[name].model_name), before[name], 1, count)
            for name, count in self.read().items()
        }


def the_one_moved(turned: Mapping[str, float]) -> str | None:
    first, *others = sorted(turned, key=lambda name: -abs(turned[name]))
    size = abs(turned[first])
    return first if size > CLEARLY_MOVED and all(abs(turned[name]) < size / 3 for name in others) else None


def with_end(calibration: Calibration, robot: Robot, name: str, end: End, count: int) -> Calibration:
    """Once both ends are known, they also give the joint's direction."""
    known = calibration.joints[name].ends
    ends = (known if len(known) < 2 else {}) | {end: count}
    changed = calibration.with_joint(name, ends=ends, direction=1, confirmed=False)
    if len(ends) < 2:
        return calibration.with_joint(name, ends=ends, confirmed=False)
    joint = changed.joints[name]
    span = joint.angle(ends["upper"]) - joint.angle(ends["lower"])
    if abs(span) < 2 * CLEARLY_MOVED:
        raise RunFailed(
            f"{name} moved only {math.degrees(abs(span)):.0f}deg between its ends. Was that the right joint?"
        )
    changed = changed.with_joint(name, direction=1 if span > 0 else -1)
    _require_clear_of_seam(changed.applied_to(robot), name, changed.joints[name], abs(span))
    return changed


def _require_clear_of_seam(robot: Robot, name: str, joint: JointCalibration, span: float) -> None:
    """A servo in position mode cannot cross its encoder's seam, and no offset survives a power cycle there."""
    number, model = robot.joints.index(name), servo_model(joint.model)
    counts = [joint.zero + joint.direction * limit[number] / model.tick_angle for limit in (robot.lower, robot.upper)]
    if min(counts) < 0 or max(counts) > model.ticks - 1:
        raise RunFailed(
            f"{name} spans {round(span / model.tick_angle)} ticks, across its encoder's seam."
            f" Refit its horn half a turn round, then run `bench zero --joint {name}`."
        )
