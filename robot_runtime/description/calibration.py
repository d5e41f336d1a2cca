"""The calibration of one physical robot."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from firmware_bridge.dynamixel.joint import Mounting, joint_angle
from firmware_bridge.errors import BadInput
from firmware_bridge.servos.models import ServoFit, servo_model
from firmware_bridge.units import Flags
from robot_runtime.description.fits import ModelName
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.storage.documents import Section, read_document, write_yaml

END_MARGIN = 0.05  # rad kept clear of a measured end


class JointCalibration(Section):
    """`zero` is the encoder's count at angle 0. `direction` is -1 where the count falls as the angle grows.

    `ends` are the counts at which the joint was found to stop. `confirmed` is set by `bench check`.
    """

    id: int
    model: ModelName
    protocol: Literal[1, 2]
    zero: int = Field(ge=0, le=4095)
    direction: Literal[1, -1] = 1
    homing_offset: int = 0
    drive_mode: int = 0
    ends: dict[Literal["lower", "upper"], Annotated[int, Field(ge=0, le=4095)]] = Field(default_factory=dict)
    confirmed: bool = False

    def angle(self, ticks: int) -> float:
        return joint_angle(servo_model(self.model), self.zero, self.direction, ticks)

    @property
    def measured_range(self) -> tuple[float, float] | None:
        if len(self.ends) < 2:
            return None
        return self.angle(self.ends["lower"]) + END_MARGIN, self.angle(self.ends["upper"]) - END_MARGIN


class Calibration(Section):
    """Until every joint is confirmed, the robot moves at a quarter size. `fits` are by model name."""

    format: Literal["gaitkeeper-calibration/1"] = "gaitkeeper-calibration/1"
    robot: Identity
    baud: int = Field(ge=1200, le=12_000_000)
    emulated: bool = False
    joints: dict[str, JointCalibration]
    fits: dict[ModelName, ServoFit] = Field(default_factory=dict)

    @classmethod
    def load(cls, path: Path | str, robot: Robot) -> Self:
        calibration = read_document(cls, Path(path), "calibration", 1)
        calibration.robot.require(robot.identity, str(path))
        return calibration

    def save(self, path: Path | str, force: bool = False) -> None:
        write_yaml(Path(path), self, force)

    def with_joint(self, name: str, **changes: Any) -> Self:
        return self.model_copy(update={"joints": self.joints | {name: self.joints[name].model_copy(update=changes)}})

    def applied_to(self, robot: Robot) -> Robot:
        """The robot with its fitted servos, and no more range than was measured."""
        measured = (self.joints[name].measured_range if name in self.joints else None for name in robot.joints)
        lower, upper = np.array([span or (-np.inf, np.inf) for span in measured]).T
        for joint in np.flatnonzero((robot.stand < lower - END_MARGIN) | (robot.stand > upper + END_MARGIN)):
            name = robot.joints[joint]
            raise BadInput(f"{name} cannot reach its standing angle, as measured. Run `bench range --joint {name}`.")
        lower, upper = np.clip(lower, robot.lower, robot.stand), np.clip(upper, robot.stand, robot.upper)
        return replace(robot.fitted(self.fits), lower=lower, upper=upper, rest=robot.rest.clip(lower, upper))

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
                poses = 0, robot.stand[index], robot.rest[index]
                limits = {"lower": robot.lower[index], "upper": robot.upper[index], "resting": (min(poses), max(poses))}
                mountings[servo.joint] = Mounting(**joint.model_dump(include=set(Mounting.__annotations__)), **limits)
        if problems:
            raise BadInput(f"The calibration does not fit the robot: {'; '.join(problems)}. Run `bench zero` again.")
        return mountings
