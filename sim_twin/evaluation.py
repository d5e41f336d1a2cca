"""Open-loop gaits evaluated in bulk: the loop's own stages, run ahead of the physics."""

from dataclasses import dataclass, field
from itertools import islice
from uuid import uuid4

import numpy as np

from firmware_bridge.servos.motors import setpoints
from firmware_bridge.units import Flags, Floats
from robot_runtime.control.rig import SETTLE_SECONDS
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.generator import Generator
from robot_runtime.safety.limits import Limits
from sim_twin.engines.engine import Engine
from sim_twin.simulation import open_engine

_open_engines: dict[str, Engine] = {}


@dataclass(frozen=True)
class Outcomes:
    """One row per gait. `contact` is the share of the trial that each foot spent on the ground."""

    speed: Floats
    contact: Floats
    sound: Flags

    @classmethod
    def join(cls, parts: list["Outcomes"]) -> "Outcomes":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def evaluate(engine: Engine, generator: Generator, parameters: Floats, seconds: float) -> Outcomes:
    """Walk each row of `parameters`. A gait is sound unless it falls, drags the body or strikes itself."""
    robot = engine.robot
    stand = np.tile(robot.stand, (len(parameters), 1))
    references = islice(generator.references(robot, parameters), robot.ticks(seconds))
    goals = np.stack([stand, *map(Limits(robot, stand), references)], axis=1)

    steps = round(robot.period / engine.step_seconds)
    walks = setpoints(goals[:, :-1, None], goals[:, 1:, None], np.arange(steps)[:, None] / steps)
    settling = np.tile(robot.stand, (robot.ticks(SETTLE_SECONDS) * steps, 1))
    result = engine.rollouts(settling, walks.reshape(len(parameters), -1, len(robot.servos)))

    unsound = result.touches.itself | result.poses.tilts_past(robot.settings.max_tilt)
    if not robot.settings.body_may_touch_ground:
        unsound |= result.touches.body
    speed = result.poses[:, -1].travel_since(result.start)[:, 0] / (robot.ticks(seconds) * robot.period)
    return Outcomes(speed, result.touches.feet.mean(axis=1), ~unsound.any(axis=1) & np.isfinite(speed))


@dataclass(frozen=True)
class Evaluator:
    """`evaluate` as a job that can be sent to a worker, which keeps its engine between jobs."""

    robot: Robot
    engine: str
    generator: Generator
    seconds: float
    token: str = field(default_factory=lambda: uuid4().hex)

    def __call__(self, parameters: Floats) -> Outcomes:
        if self.token not in _open_engines:
            while _open_engines:
                _open_engines.popitem()[1].close()
            _open_engines[self.token] = open_engine(self.engine, self.robot)
        return evaluate(_open_engines[self.token], self.generator, parameters, self.seconds)
