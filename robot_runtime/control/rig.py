"""A robot ready to move: its back end, loop and pose source, and the motions that every job is made of."""

import atexit
import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from firmware_bridge.backend import Backend
from firmware_bridge.damage import Damage, select_all
from firmware_bridge.errors import BadInput, RunFailed
from firmware_bridge.units import Flags, Floats
from robot_runtime.control.clock import Clock, Interruption, WallClock
from robot_runtime.control.loop import ControlLoop
from robot_runtime.control.records import Event, Tick
from robot_runtime.control.thinker import Result, Thinker
from robot_runtime.control.walk import Walk
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.imc.store import Models
from robot_runtime.pose.source import Pose, PoseSource
from robot_runtime.pose.tape import TapeMeasure
from robot_runtime.safety.limits import RAMP_SPEED
from robot_runtime.safety.signals import interruptible, uninterrupted

SETTLE_SECONDS = 0.5
MAX_WALK_SECONDS = 86_400
FADE_SECONDS = 1.0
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
        self.models = Models(robot)
        self.thinker = Thinker(apart=isinstance(clock, WallClock))
        self.unreleased: list[str] = []
        self._damage: list[Damage] = []
        self.cleanup = ExitStack()
        self.cleanup.callback(lambda: self.models.save())
        self.cleanup.callback(self.thinker.close)
        self.cleanup.callback(backend.close)
        if self.handling.real:
            atexit.register(self.close)
            self.cleanup.callback(atexit.unregister, self.close)
            self.cleanup.enter_context(interruptible())

    def walk(self, gait: Gait, seconds: float, damage: Iterable[Damage | str] = (), record: bool = True) -> Walk:
        """Stand, then walk on from where the robot is. Each damage strikes at its own time.

        Without `record`, the result holds only the last tick, so a walk of any length needs no more memory.
        """

        def stops(event: Event) -> bool:
            return (event.fault and self.handling.stop_on_fault) or (event.kind == "fall" and self.handling.real)

        self.loop.detector.start((gait.generator, *gait.parameters, self.handling.imc or gait.imc))
        try:
            walk = self._walk(gait, seconds, damage, stops, learn=True, kept=None if record else 1)
        finally:
            self.loop.detector.stop()
        return self._measured(walk) if record else walk

    def trial(self, gait: Gait, seconds: float | None = None, learn: bool = False) -> Walk:
        """One short walk from a standing start. A fall ends it. The IMC learns only if told to."""
        gait.require_fit(self.robot)
        if self.handling.put_back and (self.loop.health.fallen if self.handling.real else self.loop.powered):
            self.release()
            self.handling.put_back()
        if self.handling.between_trials:
            self.handling.between_trials(self)
        return self.step(gait, seconds or self.robot.trial_seconds, learn)

    def step(self, gait: Gait, seconds: float, learn: bool = False) -> Walk:
        """A trial from wherever the robot is."""
        return self._measured(self._walk(gait, seconds, (), lambda event: event.kind == "fall", learn))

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

    def require_pose(self, job: str) -> None:
        if self.pose_source is None:
            raise BadInput(f"{job} must measure how far the body goes. Use the twin, or give a real robot --pose.")

    def cool_down(self) -> None:
        """If a servo is hot, lie limp until it is well clear of the heat at which gaits are eased."""
        if self.handling.real and not self.loop.powered:
            self.loop.watch("cool")
        if self.loop.easing.hot:
            _log.warning("A servo is hot, so the robot rests until it has cooled.")
            self.rest()
            while self.loop.easing.hot and not self.loop.health.halt:
                self.loop.watch("cool")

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

    def close(self) -> None:
        with self.cleanup:
            self.rest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _walk(
        self,
        gait: Gait,
        seconds: float,
        damage: Iterable[Damage | str],
        stops: Callable[[Event], bool],
        learn: bool,
        kept: int | None = None,
    ) -> Walk:
        references = gait.references(self.robot)
        imc = self.models[self.handling.imc or gait.imc or "adaptive"]
        imc.learning = learn
        imc.begin()
        pending = self._schedule(damage, seconds)
        if self.handling.rehearse:
            self.while_standing(self.handling.rehearse, gait, self.loop.health.missing)
        self._strike(pending, 0)
        self.loop.health.forgive()

        def reason_to_stop() -> Event | None:
            return next(filter(stops, reversed(self.loop.sense().events)), None) or self.loop.halt

        def motion() -> Iterator[Tick]:
            yield from self._ramp(self.robot.stand, "stand")
            fading = self.robot.ticks(FADE_SECONDS) if self.handling.real else 0
            for count in range(fading):
                yield self.loop.tick(self._sized(next(references), (count + 1) / fading), "fade", imc)
            for count in range(self.robot.ticks(seconds)):
                self._strike(pending, count * self.robot.period)
                yield self.loop.tick(self._sized(next(references)), "walk", imc)

        self.loop.resume()
        ticks, moves = deque[Tick](maxlen=kept), motion()
        while not (stopped_by := reason_to_stop()) and (tick := next(moves, None)):
            ticks.append(tick)
        lead_in, walked = ([tick for tick in ticks if (tick.phase == "walk") == is_walk] for is_walk in (False, True))
        end = self.loop.sense()
        if stopped_by:
            self.loop.drop_senses()
        return Walk(gait, lead_in, walked, end, self.robot.period, tuple(self._damage), stopped_by)

    def _measured(self, walk: Walk) -> Walk:
        """A tape measure is read once the robot lies still."""
        if not isinstance(self.pose_source, TapeMeasure) or not walk.ticks or walk.stopped_by:
            return walk
        self.rest()
        return walk.measured_by_hand(self.pose_source.measure())

    def hold(self) -> None:
        """One tick of standing, or of lying limp."""
        if self.loop.powered and self.loop.halt:
            self.rest()
        if self.loop.powered:
            self.loop.tick(self.robot.stand, "stand")
        else:
            self.loop.watch("wait")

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
