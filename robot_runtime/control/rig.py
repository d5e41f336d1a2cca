"""A robot ready to move: its back end, loop and pose source, and the motions that every job is made of."""

import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from itertools import islice
from typing import Self

import numpy as np

from firmware_bridge.backend import Backend
from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.control.clock import Clock
from robot_runtime.control.loop import ControlLoop
from robot_runtime.control.records import Event, Tick
from robot_runtime.control.walk import Walk
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.pose.source import PoseSource

RAMP_SPEED = 0.5  # rad/s, to the standing and resting poses
SETTLE_SECONDS = 0.5
MAX_WALK_SECONDS = 86_400


class Rig:
    """Use it in a `with` block: leaving the block brings the robot to rest and releases it."""

    def __init__(
        self,
        robot: Robot,
        backend: Backend,
        clock: Clock,
        pose_source: PoseSource | None = None,
        put_back: Callable[[], None] | None = None,
        stop_on_fault: bool = False,
    ) -> None:
        self.robot, self.backend, self.pose_source = robot, backend, pose_source
        self.loop = ControlLoop(robot, backend, clock, pose_source)
        self.cleanup = ExitStack()
        self.cleanup.callback(backend.close)
        self._put_back, self._stop_on_fault = put_back, stop_on_fault
        self._powered = False
        self._damage: list[Damage] = []

    def walk(self, gait: Gait, seconds: float, damage: Iterable[Damage | str] = ()) -> Walk:
        """Stand, then walk on from where the robot is. Each damage strikes at its own time."""
        return self._walk(gait, seconds, damage, lambda event: event.fault and self._stop_on_fault)

    def trial(self, gait: Gait) -> Walk:
        """One walk of the robot's trial length from a fresh start. A fall ends it."""
        gait.require_fit(self.robot)
        if self._put_back and self._powered:
            self.release()
            self._put_back()
        return self._walk(gait, self.robot.settings.trial_seconds, (), lambda event: event.kind == "fall")

    def damage(self, damage: Damage | str) -> None:
        """Break something now, for good."""
        damage = Damage.parse(damage) if isinstance(damage, str) else damage
        self.backend.damage(damage)
        self._damage.append(damage)

    def stand(self) -> list[Tick]:
        """Power up where the joints are, and ramp to the standing pose."""
        self.loop.resume()
        if not self._powered:
            measured = self.loop.sense().reading.position
            self.loop.limits.goals = np.where(np.isnan(measured), self.robot.stand, measured)
            self._powered = True
            self.backend.power(self.robot.torque_cap)
        return self._ramp(self.robot.stand, "stand")

    def rest(self) -> None:
        """Ramp to the resting pose, then release."""
        try:
            if self._powered:
                self.loop.resume()
                self._ramp(self.robot.rest, "rest")
        finally:
            self.release()

    def release(self) -> None:
        self._powered = False
        self.backend.power(np.zeros(len(self.robot.servos)))

    def close(self) -> None:
        with self.cleanup:
            self.rest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _walk(self, gait: Gait, seconds: float, damage: Iterable[Damage | str], stops: Callable[[Event], bool]) -> Walk:
        if not 0 < seconds <= MAX_WALK_SECONDS:
            raise BadInput(f"A walk lasts more than 0 and at most {MAX_WALK_SECONDS} seconds, not {seconds}.")
        references = gait.references(self.robot)
        pending = self._schedule(damage, seconds)
        self._strike(pending, 0)
        early = [event for tick in self.stand() for event in tick.senses.events]
        ticks: list[Tick] = []
        stopped_by = next(filter(stops, early), None)
        for count, reference in enumerate(islice(references, self.robot.ticks(seconds))):
            if stopped_by := stopped_by or next(filter(stops, self.loop.sense().events), None):
                break
            self._strike(pending, count * self.robot.period)
            ticks.append(self.loop.tick(reference, "walk"))
        end = self.loop.sense()
        stopped_by = stopped_by or next(filter(stops, end.events), None)
        return Walk(gait, ticks, end, self.robot.period, tuple(self._damage), stopped_by, tuple(early))

    def _schedule(self, damage: Iterable[Damage | str], seconds: float) -> list[Damage]:
        """Check every damage before anything moves, and put them in order."""
        parsed = [Damage.parse(item) if isinstance(item, str) else item for item in damage]
        for item in parsed:
            self.backend.check_damage(item)
            if item.at > (self.robot.ticks(seconds) - 1) * self.robot.period:
                raise BadInput(f"{item} would come after the last tick of this {seconds:g} s walk. Walk for longer.")
        return sorted(parsed, key=lambda item: item.at)

    def _strike(self, pending: list[Damage], elapsed: float) -> None:
        while pending and pending[0].at <= elapsed + 1e-9:
            self.damage(pending.pop(0))

    def _ramp(self, pose: Floats, phase: str) -> list[Tick]:
        start = self.loop.limits.goals
        steps = math.ceil(np.abs(pose - start).max() / (RAMP_SPEED * self.robot.period))
        references = [*np.linspace(start, pose, steps + 1)[1:], *[pose] * self.robot.ticks(SETTLE_SECONDS)]
        return [self.loop.tick(reference, phase) for reference in references]
