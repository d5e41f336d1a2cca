"""A gait and its file."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.steering import TERMS, Steering
from robot_runtime.generators.generator import Waveform
from robot_runtime.generators.kinds import AnyGenerator
from robot_runtime.imc.modes import Mode
from robot_runtime.storage.documents import Section, read_document, write_yaml


class Gait(Section):
    """A generator and its parameters, for one robot.

    `imc` is the mode that it was found with, and `suits` the damage that was supposed in finding it.
    A gait without `steering` gets one when it is first steered. Files with it are of version 2.
    """

    format: Literal["gaitkeeper-gait/1", "gaitkeeper-gait/2"] = "gaitkeeper-gait/1"
    summary: str | None = None
    robot: Identity
    generator: AnyGenerator
    imc: Mode | None = None
    suits: list[Annotated[str, AfterValidator(lambda spec: str(Damage.parse(spec)))]] | None = None
    parameters: list[Annotated[float, Field(ge=0, le=1)]]
    steering: Steering | None = None

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return read_document(cls, Path(path), "gait", 2)

    @classmethod
    def random(cls, robot: Robot, seed: int) -> Self:
        generator = robot.settings.generator
        parameters = np.random.default_rng(seed).random(generator.size(robot)).tolist()
        return cls(summary=f"Drawn from seed {seed}", robot=robot.identity, generator=generator, parameters=parameters)

    def save(self, path: Path | str, force: bool = False) -> None:
        write_yaml(Path(path), self, force)

    def require_fit(self, robot: Robot, what: str = "The gait") -> None:
        self.robot.require(robot.identity, what)
        size = self.generator.size(robot)
        if len(self.parameters) != size:
            raise BadInput(f"{what} has {len(self.parameters)} parameters, and its generator needs {size}. Correct it.")
        if self.valid_steering and len(self.valid_steering.knots[0].change) != TERMS * len(robot.servos):
            raise BadInput(f"{what} has a steering for another number of joints. Delete `steering` from its file.")

    def waveform(self, robot: Robot) -> Waveform:
        self.require_fit(robot)
        return self.generator.waveform(robot, np.array(self.parameters))

    def stride_seconds(self, robot: Robot) -> float:
        return self.generator.stride_seconds(robot, np.array(self.parameters))

    @property
    def digest(self) -> str:
        """Of what decides its motion. Gaits that differ only in their steering or their notes share it."""
        return hashlib.sha256(f"{self.generator.model_dump_json()}{self.parameters}".encode()).hexdigest()[:12]

    @property
    def valid_steering(self) -> Steering | None:
        return self.steering if self.steering and self.steering.made_for == self.digest else None

    @property
    def situation(self) -> tuple[Damage, ...]:
        return tuple(map(Damage.parse, self.suits or ()))

    def suited_to(self, situation: Sequence[Damage]) -> "Gait":
        return self.model_copy(update={"suits": [str(damage) for damage in situation]})

    def with_steering(self, steering: Steering) -> "Gait":
        return self.model_copy(update={"format": "gaitkeeper-gait/2", "steering": steering})
