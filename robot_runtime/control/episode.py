"""A walk in progress: the robot stands up, and then follows one policy after another without stopping."""

from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput, RunFailed
from firmware_bridge.units import Floats
from robot_runtime.control.session import Session
from robot_runtime.control.walk import Walk
from robot_runtime.core.events import Event, EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.pilot import Pilot
from robot_runtime.core.policy import Policy
from robot_runtime.core.tick import Tick
from robot_runtime.core.twist import Twist
from robot_runtime.gaits.gait import Gait

MAX_WALK_SECONDS = 86_400
FADE_SECONDS = 1.0  # for a real robot's first policy
HANDOVER_SECONDS = 0.5  # from one policy to the next
RECENT_SECONDS = 30.0
PATIENCE_SECONDS = 0.75  # for which a command is beyond reach before the user is told, or within it before told anew


@dataclass(frozen=True)
class Terms:
    """How an episode is run. `stops` picks the events that end it, and `learn` lets the IMC learn.

    Without `record` only the last ticks are kept, so a walk of any length needs no more memory.
    """

    seconds: float
    pilot: Pilot
    stops: Callable[[Event], bool]
    damage: Iterable[Damage | str] = ()
    learn: bool = True
    record: bool = True


class Episode:
    """Making one checks its terms, and moves nothing."""

    def __init__(self, session: Session, terms: Terms) -> None:
        self._session, self._robot, self._loop, self._terms = session, session.robot, session.loop, terms
        self._pending = self._schedule()
        self._lead_in: list[Tick] = []
        self._ticks: deque[Tick] = deque(maxlen=None if terms.record else self._robot.ticks(RECENT_SECONDS))
        self._policies: list[tuple[float, str]] = []
        self._policy: Policy | None = None
        self._shaped: _Shaped | None = None
        self._is_standing = False
        self._overlooked: list[Event] = []
        self._short_for, self._is_told, self._is_finished = 0, False, False
        self.walked, self.standing_tilt = 0, 0.0  # ticks, and radians
        self.stopped_by: Event | None = None

    @property
    def is_over(self) -> bool:
        return bool(self.stopped_by or self._is_finished or self.walked >= self._robot.ticks(self._terms.seconds))

    def follow(self, policy: Policy, size: float = 1.0, until: Callable[[Observation], bool] = lambda _: False) -> None:
        """Walk until the episode is over, or `until` says so.

        `size` shrinks the motion about the standing pose. At 0 the robot braces: it puts all its feet down at once.
        """
        if self.is_over:
            return
        imc, is_first = self._session.imc_for(policy), not self._ticks
        if not self._is_standing:
            self._stand_up()
        if policy is not self._policy:
            self._policy, imc.learning = policy, self._terms.learn
            self._policies.append((self.walked * self._robot.period, policy.name))
            imc.begin()
        fading = self._robot.ticks(FADE_SECONDS) if is_first and self._session.handling.real else 0
        blending = fading if is_first else self._robot.ticks(HANDOVER_SECONDS) if size else 0
        if self._shaped is None or not self._shaped.is_for(policy, size):
            start = self._ticks[-1].reference if self._ticks else self._robot.stand
            self._shaped = _Shaped(policy, self._session, size, start, blending)
        shaped = self._shaped
        for number in count():
            self._check_events()
            if self.is_over or until(self._loop.observe()):
                return
            if (command := self._terms.pilot.command(self._loop.observe(), policy.reach)) is None:
                self._is_finished = True
                if complaint := self._terms.pilot.complaint:
                    self.stopped_by = Event(self._loop.observe().t, EventKind.NO_PROGRESS, None, complaint)
                return
            if number < fading:
                self._lead_in.append(self._loop.step(shaped, command, "fade", imc))
                continue
            self._strike(self.walked * self._robot.period)
            self._ticks.append(self._loop.step(shaped, command, "walk", imc))
            self.walked += 1
            self._tell_of_shortfall(command, policy.shortfall if size == 1 else None)

    def overlook(self, kinds: Collection[EventKind]) -> Event | None:
        """If an event of these kinds has stopped the episode, let it go on after all, and return that event."""
        event = self.stopped_by
        if event is None or event.kind not in kinds or self._is_finished:
            return None
        self.stopped_by = None
        self._overlooked = [each for each in self._loop.observe().events if each.kind in kinds]
        return None if self._check_events() else event

    def note_standing_tilt(self) -> None:
        """The robot stands, and leans as much as it now does."""
        pose = self._loop.observe().pose
        self.standing_tilt = float(pose.tilt) if pose else 0.0

    def stop(self, reason: Event) -> None:
        self.stopped_by, self._is_finished = reason, True

    def latest(self, ticks: int, gait: Gait | None = None) -> Walk:
        """The last ticks, as a walk of their own."""
        recent = [self._ticks[number] for number in range(-min(ticks, len(self._ticks)), 0)]
        return Walk(self._robot, gait, [], recent, self._loop.observe(), stopped_by=self.stopped_by)

    def finish(self, gait: Gait | None) -> Walk:
        end = self._loop.observe()
        if self.stopped_by:
            self._loop.drop_observation()
        records = self._lead_in, list(self._ticks), end, self._session.applied_damage, self.stopped_by
        return Walk(self._robot, gait, *records, policies=tuple(self._policies))

    def _stand_up(self) -> None:
        self._strike(0)
        self._loop.health.forgive()
        self._loop.resume()
        ramp = self._session.ramp(self._robot.stand, "stand")
        while not self._check_events() and (tick := next(ramp, None)):
            self._lead_in.append(tick)
        self._is_standing = self.stopped_by is None
        self.note_standing_tilt()

    def _check_events(self) -> Event | None:
        events = (event for event in reversed(self._loop.observe().events) if event not in self._overlooked)
        self.stopped_by = self.stopped_by or next(filter(self._terms.stops, events), None) or self._loop.halt
        return self.stopped_by

    def _tell_of_shortfall(self, command: Twist, doing: Twist | None) -> None:
        patience = self._robot.ticks(PATIENCE_SECONDS)
        self._short_for = min(self._short_for + 1, patience) if doing else max(self._short_for - 1, 0)
        if self._short_for == patience and self._terms.pilot.means_exactly and not self._is_told:
            self._loop.announce(EventKind.COMMAND_SCALED, f"{command} is beyond reach, and is scaled down to {doing}")
        self._is_told = self._short_for == patience or (self._is_told and self._short_for > 0)

    def _schedule(self) -> list[Damage]:
        robot, seconds = self._robot, self._terms.seconds
        if not 0 < seconds <= MAX_WALK_SECONDS:
            raise BadInput(f"A walk lasts more than 0 and at most {MAX_WALK_SECONDS} seconds, not {seconds}.")
        parsed = [Damage.parse(item) if isinstance(item, str) else item for item in self._terms.damage]
        for item in parsed:
            self._session.backend.check_damage(item)
            if item.at > (robot.ticks(seconds) - 1) * robot.period:
                raise BadInput(f"{item} would come after the last tick of this {seconds:g} s walk. Walk for longer.")
        return sorted(parsed, key=lambda item: item.at)

    def _strike(self, elapsed: float) -> None:
        while self._pending and self._pending[0].at <= elapsed + 1e-9:
            self._session.damage(self._pending.pop(0))


class _Shaped(Policy):
    """A policy's angles, checked, shrunk as the robot's handling and heat require, and blended in from `start`."""

    def __init__(self, policy: Policy, session: Session, size: float, start: Floats, blending: int) -> None:
        self._policy, self._session, self._size, self._blending = policy, session, size, blending
        self._start = self._last = start
        self._ticks = 0

    def is_for(self, policy: Policy, size: float) -> bool:
        return policy is self._policy and size == self._size

    def step(self, observation: Observation, command: Twist) -> Floats:
        session, robot = self._session, self._session.robot
        angles = np.asarray(self._policy.step(observation, command), float)
        if angles.shape != robot.stand.shape:
            raise RunFailed(
                f"{self._policy.name} gave an array of shape {angles.shape}. Return one angle for each of the"
                f" {len(robot.stand)} joints."
            )
        size = self._size * session.handling.size * session.loop.derating.size
        shrunk = robot.stand + size * (np.clip(angles, robot.lower, robot.upper) - robot.stand)
        self._ticks += 1
        if self._ticks < self._blending:
            shrunk = self._start + self._ticks / self._blending * (shrunk - self._start)
        self._last = np.where(np.isfinite(angles), shrunk, self._last)
        return self._last
