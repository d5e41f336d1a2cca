"""A gait and its file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.generators import AnyGenerator
from robot_runtime.imc.modes import Mode
from robot_runtime.storage.documents import Section, read_document, write_yaml


class Gait(Section):
    """A generator and its parameters, for one robot.

    `imc` is the mode that it was found with, and `suits` the damage that was supposed in finding it.
    """

    format: Literal["gaitkeeper-gait/1"] = "gaitkeeper-gait/1"
    summary: str | None = None
    robot: Identity
    generator: AnyGenerator
    imc: Mode | None = None
    suits: list[Annotated[str, AfterValidator(lambda spec: str(Damage.parse(spec)))]] | None = None
    parameters: list[Annotated[float, Field(ge=0, le=1)]]

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return read_document(cls, Path(path), "gait", 1)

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

    def references(self, robot: Robot) -> Iterator[Floats]:
        self.require_fit(robot)
        return self.generator.references(robot, np.array(self.parameters))
