"""A robot ready to move: its back end, loop and pose source, and the motions that every job is made of."""

import atexit
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

import numpy as np

from firmware_bridge.backend import Backend
from firmware_bridge.damage import Damage, select_all
from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.control.clock import Clock
from robot_runtime.control.loop import ControlLoop
from robot_runtime.control.records import Event, Tick
from robot_runtime.control.walk import Walk
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.pose.source import PoseSource
from robot_runtime.safety.limits import RAMP_SPEED
from robot_runtime.safety.signals import interruptible, uninterrupted

SETTLE_SECONDS = 0.5
MAX_WALK_SECONDS = 86_400
FADE_SECONDS = 1.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Handling:
    """How a robot is to be treated.

    A `real` one has each gait faded in, stops when it falls, and is put back only after a fall.
    `rehearse` raises if a gait is unsafe. `size` shrinks every gait about the standing pose.
    """

    real: bool = False
    stop_on_fault: bool = False
    absent: Sequence[str] = ()
    size: float = 1.0
    put_back: Callable[[], None] | None = None
    rehearse: Callable[[Gait], None] | None = None


class Rig:
    """Use it in a `with` block: leaving the block, in any way, brings the robot to rest and releases it."""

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
        self.unreleased: list[str] = []
        self._damage: list[Damage] = []
        self.cleanup = ExitStack()
        self.cleanup.callback(backend.close)
        if self.handling.real:
            atexit.register(self.close)
            self.cleanup.callback(atexit.unregister, self.close)
            self.cleanup.enter_context(interruptible())

    def walk(self, gait: Gait, seconds: float, damage: Iterable[Damage | str] = ()) -> Walk:
        """Stand, then walk on from where the robot is. Each damage strikes at its own time."""

        def stops(event: Event) -> bool:
            return (event.fault and self.handling.stop_on_fault) or (event.kind == "fall" and self.handling.real)

        return self._walk(gait, seconds, damage, stops)

    def trial(self, gait: Gait) -> Walk:
        """One walk of the robot's trial length, from a standing start. A fall ends it."""
        gait.require_fit(self.robot)
        if self.handling.put_back and (self.loop.health.fallen if self.handling.real else self.loop.powered):
            self.release()
            self.handling.put_back()
        return self._walk(gait, self.robot.settings.trial_seconds, (), lambda event: event.kind == "fall")

    def damage(self, damage: Damage | str) -> None:
        """Break something now, for good."""
        damage = Damage.parse(damage) if isinstance(damage, str) else damage
        self.backend.damage(damage)
        self._damage.append(damage)

    def stand(self) -> list[Tick]:
        """Power up where the joints are, and ramp to the standing pose."""
        self.loop.health.forgive()
        return list(self._ramp(self.robot.stand, "stand"))

    def rest(self) -> None:
        """Ramp to the resting pose, then release. A further Ctrl-C releases at once."""
        with uninterrupted() as signals:
            try:
                for _ in self._ramp(self.robot.rest, "rest") if self.loop.powered else ():
                    if signals or self.loop.health.halt:
                        break
            finally:
                if self.loop.powered:
                    self.release()

    def release(self) -> None:
        with uninterrupted():
            self.unreleased = [self.robot.joints[joint] for joint in np.flatnonzero(self.loop.release())]
        if self.unreleased and self.handling.real:
            _log.warning("Torque-off is unconfirmed for %s. Cut the power to be sure.", ", ".join(self.unreleased))

    def close(self) -> None:
        with self.cleanup:
            self.rest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _walk(self, gait: Gait, seconds: float, damage: Iterable[Damage | str], stops: Callable[[Event], bool]) -> Walk:
        references = gait.references(self.robot)
        pending = self._schedule(damage, seconds)
        if self.handling.rehearse:
            self.handling.rehearse(gait)
        self._strike(pending, 0)
        self.loop.health.forgive()

        def reason_to_stop() -> Event | None:
            return next(filter(stops, self.loop.sense().events), None) or self.loop.halt

        def motion() -> Iterator[Tick]:
            yield from self._ramp(self.robot.stand, "stand")
            fading = self.robot.ticks(FADE_SECONDS) if self.handling.real else 0
            for count in range(fading):
                yield self.loop.tick(self._sized(next(references), (count + 1) / fading), "fade")
            for count in range(self.robot.ticks(seconds)):
                self._strike(pending, count * self.robot.period)
                yield self.loop.tick(self._sized(next(references)), "walk")

        self.loop.resume()
        ticks, moves = [], motion()
        while not (stopped_by := reason_to_stop()) and (tick := next(moves, None)):
            ticks.append(tick)
        lead_in, walked = ([tick for tick in ticks if (tick.phase == "walk") == is_walk] for is_walk in (False, True))
        return Walk(gait, lead_in, walked, self.loop.sense(), self.robot.period, tuple(self._damage), stopped_by)

    def _sized(self, reference: Floats, fade: float = 1.0) -> Floats:
        size = fade * self.handling.size * self.loop.easing.size
        return reference if size == 1 else self.robot.stand + size * (reference - self.robot.stand)

    def _schedule(self, damage: Iterable[Damage | str], seconds: float) -> list[Damage]:
        """Check the walk's length and every damage before anything moves, and put the damage in order."""
        if not 0 < seconds <= MAX_WALK_SECONDS:
            raise BadInput(f"A walk lasts more than 0 and at most {MAX_WALK_SECONDS} seconds, not {seconds}.")
        parsed = [Damage.parse(item) if isinstance(item, str) else item for item in damage]
        for item in parsed:
            self.backend.check_damage(item)
            if item.at > (self.robot.ticks(seconds) - 1) * self.robot.period:
                raise BadInput(f"{item} would come after the last tick of this {seconds:g} s walk. Walk for longer.")
        return sorted(parsed, key=lambda item: item.at)

    def _strike(self, pending: list[Damage], elapsed: float) -> None:
        while pending and pending[0].at <= elapsed + 1e-9:
            self.damage(pending.pop(0))

    def _ramp(self, pose: Floats, phase: str) -> Iterator[Tick]:
        """All joints arrive together, and then the robot settles."""
        self.loop.resume()
        reading = self.loop.sense().reading
        start = np.where(reading.answered & ~reading.powered, reading.position, self.loop.limits.goals)
        steps = math.ceil(np.abs(pose - start).max() / (RAMP_SPEED * self.robot.period))
        for reference in [*np.linspace(start, pose, steps + 1)[1:], *[pose] * self.robot.ticks(SETTLE_SECONDS)]:
            yield self.loop.tick(reference, phase)
