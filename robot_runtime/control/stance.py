"""A robot between walks: how it stands, waits, cools, comes to rest and is released."""

import atexit
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from firmware_bridge.backend import Backend
from firmware_bridge.damage import Damage, select_all
from firmware_bridge.errors import RunFailed
from firmware_bridge.units import Flags, Floats
from robot_runtime.control.clock import Clock, Interruption, WallClock
from robot_runtime.control.loop import ControlLoop
from robot_runtime.control.records import Tick
from robot_runtime.control.thinker import Result, Thinker
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.imc.store import Models
from robot_runtime.pose.source import Pose, PoseSource
from robot_runtime.safety.limits import RAMP_SPEED
from robot_runtime.safety.signals import interruptible, uninterrupted

if TYPE_CHECKING:
    from robot_runtime.control.rig import Rig

SETTLE_SECONDS = 0.5
TRACKING_PATIENCE = 5.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Handling:
    """How a robot is to be treated.

    A `real` one has each gait faded in, stops when it falls, and is put back only after a fall.
    `rehearse` raises if a gait is unsafe without the joints given.
    `size` shrinks every gait about the standing pose.
    Without an `imc`, each gait has the mode that it was found with, or else `adaptive`.
    """

    real: bool = False
    stop_on_fault: bool = False
    absent: Sequence[str] = ()
    size: float = 1.0
    imc: str | None = None
    put_back: Callable[[], None] | None = None
    between_trials: Callable[["Rig"], None] | None = None
    rehearse: Callable[[Gait, Flags], None] | None = None


class Stance:
    """It owns the back end, the loop and the pose source. `Rig` adds walking."""

    def __init__(
        self,
        robot: Robot,
        backend: Backend,
        clock: Clock,
        pose_source: PoseSource | None = None,
        handling: Handling | None = None,
    ) -> None:
        self.robot, self.backend, self.pose_source, self.handling = robot, backend, pose_source, handling or Handling()
        self.loop = ControlLoop(robot, backend, clock, pose_source, select_all(robot.servos, self.handling.absent))
        self.models = Models(robot)
        self.thinker = Thinker(apart=isinstance(clock, WallClock))
        self.unreleased: list[str] = []
        self._damage: tuple[Damage, ...] = ()
        self.cleanup = ExitStack()
        self.cleanup.callback(lambda: self.models.save())
        self.cleanup.callback(self.thinker.close)
        self.cleanup.callback(backend.close)
        if self.handling.real:
            atexit.register(self.close)
            self.cleanup.callback(atexit.unregister, self.close)
            self.cleanup.enter_context(interruptible())

    def stand(self) -> list[Tick]:
        """Power up where the joints are, and ramp to the standing pose."""
        self.loop.health.forgive()
        return list(self._ramp(self.robot.stand, "stand"))

    def rest(self) -> None:
        """Ramp to the resting pose, then release. A further Ctrl-C releases at once."""
        with uninterrupted() as signals:
            taken_over = False
            try:
                for _ in self._ramp(self.robot.rest, "rest") if self.loop.powered else ():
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
            if pose := self.loop.sense().pose:
                return pose
            self.hold()
        raise RunFailed(f"Tracking has been lost for {TRACKING_PATIENCE:g} s. Check the pose source, then start again.")

    def while_standing(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Work that may take seconds. On the wall clock it runs in another process, while the loop goes on."""
        future = self.thinker.submit(function, *arguments)
        if not wait([future], self.robot.period / 2).done and self.loop.powered:
            self.stand()
        while not future.done():
            self.hold()
        try:
            return future.result()
        except BrokenExecutor:
            self.thinker.close()
            raise RunFailed("The process that was thinking died, perhaps for lack of memory. Try again.") from None

    def cool_down(self) -> None:
        """If a servo is hot, lie limp until it is well clear of the heat at which gaits are eased."""
        if self.handling.real and not self.loop.powered:
            self.loop.watch("cool")
        if self.loop.easing.hot:
            _log.warning("A servo is hot, so the robot rests until it has cooled.")
            self.rest()
            while self.loop.easing.hot and not self.loop.health.halt:
                self.loop.watch("cool")

    def close(self) -> None:
        with self.cleanup:
            self.rest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ramp(self, pose: Floats, phase: str) -> Iterator[Tick]:
        """All joints arrive together, and then the robot settles."""
        self.loop.resume()
        reading = self.loop.sense().reading
        start = np.where(reading.answered & ~reading.powered, reading.position, self.loop.limits.goals)
        steps = math.ceil(np.abs(pose - start).max() / (RAMP_SPEED * self.robot.period))
        for reference in [*np.linspace(start, pose, steps + 1)[1:], *[pose] * self.robot.ticks(SETTLE_SECONDS)]:
            yield self.loop.tick(reference, phase)
