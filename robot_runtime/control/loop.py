"""The control loop: the same tick on every back end."""

from collections.abc import Callable

from firmware_bridge.backend import Backend
from firmware_bridge.units import Floats
from robot_runtime.control.clock import Clock
from robot_runtime.control.health import Health
from robot_runtime.control.limits import Limits
from robot_runtime.control.records import Senses, Tick
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import PoseSource


class ControlLoop:
    def __init__(self, robot: Robot, backend: Backend, clock: Clock, pose_source: PoseSource | None) -> None:
        self.limits = Limits(robot, robot.stand)
        self.health = Health(robot)
        self.listeners: list[Callable[[Tick], None]] = []
        self._backend, self._clock, self._pose_source = backend, clock, pose_source
        self._period = robot.period
        self._epoch = self._due = clock.now()
        self._senses: Senses | None = None

    def tick(self, reference: Floats, phase: str) -> Tick:
        """Read, limit, write, log."""
        senses = self.sense()
        goals = self.limits(reference)
        self._backend.write(goals, self._period)
        tick = Tick(senses, phase, reference, goals, self._schedule_next())
        for listener in self.listeners:
            listener(tick)
        self._backend.advance(self._period)
        return tick

    def sense(self) -> Senses:
        """Wait for the next tick and read the robot. Asking again before that tick's write costs nothing."""
        if self._senses is None:
            self._clock.sleep_until(self._due)
            lateness, t = self._clock.now() - self._due, self._due - self._epoch
            pose = self._pose_source.pose() if self._pose_source else None
            reading = self._backend.read()
            self._senses = Senses(t, lateness, reading, pose, self.health.check(t, reading, pose))
        return self._senses

    def resume(self) -> None:
        """Start ticking from now, after a pause in which no tick was owed."""
        self._due, self._senses = max(self._due, self._clock.now()), None

    def _schedule_next(self) -> int:
        """Deadlines stay on one grid. Those already past are skipped, not rushed, and their count returned."""
        missed = int((self._clock.now() - self._due) / self._period)
        self._due += (missed + 1) * self._period
        self._senses = None
        return missed
