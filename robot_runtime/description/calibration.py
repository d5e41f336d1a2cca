"""The calibration of one physical robot."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from firmware_bridge.dynamixel.joint import Mounting
from firmware_bridge.errors import BadInput
from firmware_bridge.units import Flags
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.storage.documents import Section, read_document, write_yaml


class JointCalibration(Section):
    """`zero` is the encoder's count at angle 0. `direction` is -1 where the count falls as the angle grows."""

    id: int
    model: str
    protocol: Literal[1, 2]
    zero: int = Field(ge=0, le=4095)
    direction: Literal[1, -1] = 1
    homing_offset: int = 0
    drive_mode: int = 0


class Calibration(Section):
    """Until directions and ranges are `checked`, the robot moves at a quarter size."""

    format: Literal["gaitkeeper-calibration/1"] = "gaitkeeper-calibration/1"
    robot: Identity
    baud: int = Field(ge=1200, le=12_000_000)
    checked: bool = False
    emulated: bool = False
    joints: dict[str, JointCalibration]

    @classmethod
    def load(cls, path: Path | str, robot: Robot) -> Self:
        calibration = read_document(cls, Path(path), "calibration", 1)
        calibration.robot.require(robot.identity, str(path))
        return calibration

    def save(self, path: Path | str, force: bool = False) -> None:
        write_yaml(Path(path), self, force)

    def mountings(self, robot: Robot, absent: Flags) -> dict[str, Mounting]:
        mountings, problems = {}, []
        for index, servo in enumerate(robot.servos):
            joint = self.joints.get(servo.joint)
            if absent[index]:
                continue
            if joint is None:
                problems.append(f"it lacks {servo.joint}")
            elif (joint.id, joint.model) != (servo.id, servo.model.name):
                problems.append(f"{servo.joint} was {joint.model} id {joint.id}, not {servo.model.name} id {servo.id}")
            else:
                limits = {"lower": robot.lower[index], "upper": robot.upper[index]}
                mountings[servo.joint] = Mounting(**joint.model_dump(exclude={"id", "model"}), **limits)
        if problems:
            raise BadInput(f"The calibration does not fit the robot: {'; '.join(problems)}. Run `bench zero` again.")
        return mountings
