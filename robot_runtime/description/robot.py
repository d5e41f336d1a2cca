"""A robot: a body with servos, legs and poses."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from firmware_bridge.servos.models import Servo, ServoFit
from firmware_bridge.servos.motors import Motors
from firmware_bridge.units import Floats
from robot_runtime.description.body import Body
from robot_runtime.description.geometry import rotation_of
from robot_runtime.description.identity import Identity
from robot_runtime.description.mirror import find_mirror
from robot_runtime.description.robot_file import RobotFile
from robot_runtime.generators.anatomy import Mirror
from robot_runtime.pose.source import Pose


@dataclass(frozen=True, eq=False)
class Robot:
    """Arrays follow the order of `joints`. `legs` lists each leg's joint numbers from hip to foot."""

    settings: RobotFile
    path: Path
    body: Body
    servos: tuple[Servo, ...]
    legs: dict[str, tuple[int, ...]]
    lower: Floats
    upper: Floats
    stand: Floats
    rest: Floats

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def joints(self) -> list[str]:
        return [servo.joint for servo in self.servos]

    @property
    def period(self) -> float:
        return 1 / self.settings.rate

    @property
    def trial_seconds(self) -> float:
        return self.ticks(self.settings.trial_seconds) * self.period

    @property
    def mounted(self) -> bool:
        return self.settings.mounted_at is not None

    @cached_property
    def cpg_pairs(self) -> list[tuple[int, int]]:
        return [(self.joints.index(first), self.joints.index(second)) for first, second in self.body.neighbours]

    @cached_property
    def mirror(self) -> Mirror | None:
        return find_mirror(self.body, self.stand, self.motors.torque_limit)

    @cached_property
    def torque_cap(self) -> Floats:
        return np.full(len(self.servos), self.settings.torque_cap)

    @cached_property
    def stall_torque(self) -> Floats:
        return np.array([servo.model.stall_torque for servo in self.servos])

    @cached_property
    def motors(self) -> Motors:
        """The servos as they run: healthy, and under the torque cap."""
        return Motors.of([servo.model for servo in self.servos]).powered(self.torque_cap)

    @cached_property
    def identity(self) -> Identity:
        motors = self.motors
        plain = motors.stiffness, motors.torque_limit, motors.damping, motors.inertia, motors.friction
        numbers = [self.lower, self.upper, self.stand, *plain, np.array([self.period])]
        numbers += [np.array([*dict(servo.model.fit).values()]) for servo in self.servos if servo.model.fit]
        for link in self.body.links:
            numbers += [link.origin, np.array([link.inertia.mass]), *(shape.size for shape in link.shapes)]
        numbers += [hinge.axis for hinge in self.body.hinges]
        # Rounded, so that the last digits of another machine's arithmetic do not count as a change.
        rounded = np.round(np.concatenate([array.ravel() for array in numbers]) * 1e4 + 0.123).astype("<i8")
        build = hashlib.sha256(rounded.tobytes()).hexdigest()[:12]
        return Identity(name=self.name, joints=self.joints, legs=list(self.legs), build=build)

    @cached_property
    def tip(self) -> tuple[int, Floats]:
        """The link that a mounted robot's pose source follows, and the point of it furthest from its hinge."""
        joints = self.joints
        number = 1 + joints.index(self.settings.follow or joints[-1])
        link = self.body.links[number]
        ends = [
            shape.frame @ [*(axis * shape.size / 2), 1] for shape in link.shapes for axis in (*np.eye(3), *-np.eye(3))
        ]
        return number, max((end[:3] for end in ends), key=np.linalg.norm, default=np.zeros(3))

    def fitted(self, fits: Mapping[str, ServoFit]) -> "Robot":
        """With these fits, by model name, in place of the data sheets."""
        models = (
            servo.model.model_copy(update={"fit": fits.get(servo.model.name, servo.model.fit)}) for servo in self.servos
        )
        return replace(
            self, servos=tuple(replace(servo, model=model) for servo, model in zip(self.servos, models, strict=True))
        )

    def on_stand(self) -> "Robot":
        """With its base held where no foot can reach the ground."""
        return self if self.mounted else replace(self, settings=self.settings.model_copy(update={"mounted_at": 1.0}))

    def tip_pose(self, angles: Floats) -> Pose:
        frames = self.body.link_frames(angles)[..., self.tip[0], :, :]
        position = frames[..., :3, :] @ [*self.tip[1], 1] + [0, 0, self.settings.mounted_at or 0]
        return Pose(position, rotation_of(frames).as_quat())

    def ticks(self, seconds: float) -> int:
        return max(1, round(seconds * self.settings.rate))

    def __repr__(self) -> str:
        return f"<Robot {self.name}: {len(self.servos)} joints, {len(self.legs)} legs>"
