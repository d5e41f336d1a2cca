"""Which servo is in which joint, kept as it is found."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from firmware_bridge.dynamixel.scan import Found
from firmware_bridge.errors import BadInput, RunFailed
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.storage.documents import Section, read_document, write_yaml


class Progress(Section):
    format: Literal["gaitkeeper-mapping/1"] = "gaitkeeper-mapping/1"
    robot: Identity
    ids: dict[str, int]


class Mapping:
    def __init__(self, robot: Robot, checkpoint: Path) -> None:
        self._robot, self._checkpoint = robot, checkpoint
        self.ids: dict[str, int] = {}
        if checkpoint.exists():
            progress = read_document(Progress, checkpoint, "mapping", 1)
            progress.robot.require(robot.identity, str(checkpoint))
            self.ids = dict(progress.ids)

    def assign(self, joint: str, servo: int) -> None:
        for other in (other for other, number in self.ids.items() if number == servo and other != joint):
            raise BadInput(f"Id {servo} is already {other}. Correct --assign, or delete {self._checkpoint}.")
        self.ids[joint] = servo
        write_yaml(self._checkpoint, Progress(robot=self._robot.identity, ids=self.ids), force=True)

    def finish(self, servos: dict[str, Found]) -> Robot:
        """The robot with the ids found, and the models that the bus reports for them."""
        equipped = []
        for servo in self._robot.servos:
            found = servos.get(str(self.ids[servo.joint]))
            if not (found and found.model):
                raise RunFailed(f"{servo.joint}'s servo is gone or of an unknown model. Run `bench scan`.")
            equipped.append(replace(servo, id=found.id, model=found.model))
        return replace(self._robot, servos=tuple(equipped))

    def forget(self) -> None:
        self._checkpoint.unlink(missing_ok=True)
