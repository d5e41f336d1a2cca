"""A robot between walks: how it stands, waits, cools, comes to rest and is released."""

import atexit
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from firmware_bridge.backend import Backend
from firmware_bridge.damage import Damage, select_all
from firmware_bridge.errors import RunFailed
from firmware_bridge.units import Floats
from robot_runtime.control.clock import Clock, Interruption, WallClock
from robot_runtime.control.executor import Executor, Result
from robot_runtime.control.loop import ControlLoop
from robot_runtime.core.limits import RAMP_SPEED
from robot_runtime.core.policy import Policy
from robot_runtime.core.simulator import SETTLE_SECONDS, Simulator
from robot_runtime.core.tick import Tick, Witness
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.imc.controller import Controller
from robot_runtime.imc.store import Models
from robot_runtime.pose.source import Pose, PoseSource
from robot_runtime.safety.signals import interruptible, uninterrupted

TRACKING_PATIENCE = 5.0  # seconds
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Handling:
    """How a robot is to be treated.

    A `real` one has each gait rehearsed and faded in, stops when it falls, and is put back only after a fall.
    `on_fault` is `stop`, `continue`, or None if the user has not said.
    `size` shrinks every gait about the standing pose.
    Without an `imc`, each gait has the mode that it was found with, or else `adaptive`.
    """

    real: bool = False
    on_fault: str | None = None
    absent: Sequence[str] = ()
    size: float = 1.0
    imc: str | None = None
    put_back: Callable[[], None] | None = None
    between_trials: Callable[["Session"], None] | None = None

    @property
    def stop_on_fault(self) -> bool:
        return self.on_fault == "stop" or (self.real and self.on_fault is None)


class Session:
    """It owns the back end, the loop and the pose source. `Rig` adds walking.

    `simulator` has the robot as described, for rehearsals and steering. `witness` is the simulation that is the robot.
    """

    def __init__(
        self,
        robot: Robot,
        backend: Backend,
        clock: Clock,
        pose_source: PoseSource | None = None,
        handling: Handling | None = None,
        *,
        simulator: Simulator | None = None,
        witness: Witness | None = None,
        models: Models | None = None,
    ) -> None:
        self.robot, self.backend, self.pose_source, self.handling = robot, backend, pose_source, handling or Handling()
        self.simulator, self.witness, self.models = simulator, witness, models or Models(robot)
        absent = select_all(robot.servos, self.handling.absent)
        self.loop = ControlLoop(robot, backend, clock, pose_source, absent, witness)
        self.executor = Executor(in_background=isinstance(clock, WallClock))
        self.unreleased: list[str] = []
        self.applied_damage: tuple[Damage, ...] = ()
        self.cleanup = ExitStack()
        self.cleanup.callback(self.models.save)
        self.cleanup.callback(self.executor.close)
        self.cleanup.callback(backend.close)
        if self.handling.real:
            atexit.register(self.close)
            self.cleanup.callback(atexit.unregister, self.close)
            self.cleanup.enter_context(interruptible())

    def imc_for(self, walked: Policy | Gait) -> Controller:
        return self.models[self.handling.imc or walked.imc or "adaptive"]

    def damage(self, damage: Damage | str) -> None:
        """Break something now, for good."""
        damage = Damage.parse(damage) if isinstance(damage, str) else damage
        self.backend.damage(damage)
        self.applied_damage += (damage,)

    def stand(self) -> list[Tick]:
        """Power up where the joints are, and ramp to the standing pose."""
        self.loop.health.forgive()
        return list(self.ramp(self.robot.stand, "stand"))

    def rest(self) -> None:
        """Ramp to the resting pose, then release. A further Ctrl-C releases at once."""
        with uninterrupted() as signals:
            taken_over = False
            try:
                for _ in self.ramp(self.robot.rest, "rest") if self.loop.powered else ():
                    if signals or self.loop.health.halt:
                        break
            except Interruption:
                taken_over = True
                raise
            finally:
                if self.loop.powered and not taken_over:
                    self.release()

    def release(self) -> None:
        with uninterrupted():
            self.unreleased = [self.robot.joints[joint] for joint in np.flatnonzero(self.loop.release())]
        if self.unreleased and self.handling.real:
            _log.warning("Torque-off is unconfirmed for %s. Cut the power to be sure.", ", ".join(self.unreleased))

    def hold(self) -> None:
        """One tick of standing, or of lying limp."""
        if self.loop.powered and self.loop.halt:
            self.rest()
        if self.loop.powered:
            self.loop.tick(self.robot.stand, "stand")
        else:
            self.loop.watch("wait")

    def locate(self) -> Pose:
        """Stand still, and wait for the pose."""
        self.stand()
        for _ in range(self.robot.ticks(TRACKING_PATIENCE)):
            if pose := self.loop.observe().pose:
                return pose
            self.hold()
        raise RunFailed(f"Tracking has been lost for {TRACKING_PATIENCE:g} s. Check the pose source, then start again.")

    def while_standing(self, function: Callable[..., Result], *arguments: Any, in_process: bool = False) -> Result:
        """Work that may take seconds. On the wall clock it runs in the background, while the loop goes on."""
        future = self.executor.submit(function, *arguments, in_process=in_process)
        if not wait([future], self.robot.period / 2).done and self.loop.powered:
            self.stand()
        while not future.done():
            self.hold()
        return self.executor.result(future)

    def cool_down(self) -> None:
        """If a servo is hot, lie limp until it is well clear of the heat at which gaits are derated."""
        if self.handling.real and not self.loop.powered:
            self.loop.watch("cool")
        if self.loop.derating.hot:
            _log.warning("A servo is hot, so the robot rests until it has cooled.")
            self.rest()
            while self.loop.derating.hot and not self.loop.health.halt:
                self.loop.watch("cool")

    def close(self) -> None:
        with self.cleanup:
            self.rest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ramp(self, pose: Floats, phase: str) -> Iterator[Tick]:
        """All joints arrive together, and then the robot settles."""
        self.loop.resume()
        reading = self.loop.observe().reading
        start = np.where(reading.answered & ~reading.powered, reading.position, self.loop.limits.goals)
        steps = math.ceil(np.abs(pose - start).max() / (RAMP_SPEED * self.robot.period))
        for reference in [*np.linspace(start, pose, steps + 1)[1:], *[pose] * self.robot.ticks(SETTLE_SECONDS)]:
            yield self.loop.tick(reference, phase)
