"""A recovery's trials, walked as stretches of a drive that goes on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.control.episode import Episode
from robot_runtime.control.executor import Result
from robot_runtime.control.rig import GENTLE_SIZE, Rig
from robot_runtime.core.events import DAMAGE, Event, EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.policy import Policy
from robot_runtime.core.simulator import Simulator, Situation
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.steered import SteeredGait
from robot_runtime.gaits.steering_search import QUICK, THOROUGH, find_steering
from robot_runtime.recovery.search import Proposal
from robot_runtime.recovery.trials import Trial, TrialRunner


@dataclass(frozen=True)
class OnTheWaySettings:
    probe_seconds: float = 2.0  # at the least, after the alarm
    probe_strides: float = 1.3  # likewise, so that every leg has borne weight
    trial_strides: float = 2.5  # that are walked straight, once the handover is past
    most_strides: float = 9.0  # after which a trial that has had to turn all the time is scored by simulation
    bracing_seconds: float = 2.0  # at the most, for a robot that tips to come level
    least_size: float = 0.25  # of a gait; if it tips even then, it stands until it has another
    lead_in_seconds: float = 1.0  # that a replay needs to fall into step with a walk in progress
    evidence_seconds: float = 4.0  # at the most, after that
    # In simulated time, thinking lasts as long as its simulations take on one core of a laptop.
    simulated_per_second: float = 1100.0


SETTINGS = OnTheWaySettings()


class Overtaken(Exception):
    """Before its recovery was finished, the drive ended or the robot lost another servo."""


class MeteredSimulator(Simulator):
    """Counts the seconds that it simulates."""

    def __init__(self, simulator: Simulator) -> None:
        self.robot, self._simulator, self.seconds = simulator.robot, simulator, 0.0

    def play(self, goals: Floats, situation: Situation = (), variant: int = 0, delay: float = 0.0) -> Trajectory:
        self.seconds += goals[..., 0].size * self.robot.period
        return self._simulator.play(goals, situation, variant, delay)

    def walk(self, policy: Policy, seconds: float) -> Trajectory:
        self.seconds += seconds
        return self._simulator.walk(policy, seconds)


class OnTheWay(TrialRunner):
    """While the robot thinks, it walks on with its latest gait, and gently if that is the old one."""

    def __init__(self, rig: Rig, episode: Episode, policy: SteeredGait, meter: MeteredSimulator) -> None:
        self._rig, self._episode, self._meter = rig, episode, meter
        self._missing = rig.loop.health.missing.sum()
        self.policy, self._size, self._trials = policy, GENTLE_SIZE, 0
        self._nearly_fell = False

    def think(self, function: Callable[..., Result], *arguments: Any, in_process: bool = False) -> Result:
        episode, executor, before = self._episode, self._rig.executor, self._meter.seconds
        future = executor.submit(function, *arguments, in_process=in_process)
        owed = 0 if executor.in_background else (self._meter.seconds - before) / SETTINGS.simulated_per_second
        last = episode.walked + round(owed / self._rig.robot.period)
        self._walk(lambda: future.done() and episode.walked >= last)
        return executor.result(future)

    def attempts(self, proposal: Proposal) -> Iterator[Trial]:
        yield self._probe(proposal) if proposal.is_probe else self._trial(proposal)

    def confirm(self, proposal: Proposal, trial: Trial | None) -> Trial:
        """The walk goes on in any case, and is watched."""
        return trial or self._trial(proposal)

    def fully_steered(self, trial: Trial) -> Trial:
        """The gait was tried with a first steering. It walks on with that, while one for tighter turns is found."""
        self.switch_to(trial.gait, "recovered gait")
        try:
            gait = self.think(find_steering, self._meter, trial.gait, trial.gait.situation, 0.0, THOROUGH)
        except Overtaken:
            return trial
        return replace(trial, walk=replace(trial.walk, gait=gait))

    def switch_to(self, gait: Gait, name: str) -> SteeredGait:
        policy = SteeredGait(self._rig.robot, gait, name)
        policy.take_over(self.policy)
        self.policy, self._size, self._nearly_fell = policy, 1.0, False
        return policy

    def _probe(self, proposal: Proposal) -> Trial:
        episode, first, strides = self._episode, self._episode.walked, self.policy.strides + SETTINGS.probe_strides
        last = first + self._rig.robot.ticks(SETTINGS.probe_seconds)
        self._walk(lambda: episode.walked >= last and (self.policy.strides >= strides or not self._size))
        return Trial(proposal, 0.0, episode.latest(episode.walked - first), self._evidence(first))

    def _trial(self, proposal: Proposal) -> Trial:
        """Its score is the speed that it would make good at full pace, since the command may have asked for less."""
        episode, gait = self._episode, proposal.gait
        if not gait.valid_steering:
            gait = self.think(find_steering, self._meter, gait, gait.situation, 0.0, QUICK)
        self._trials += 1
        self._rig.loop.health.forgive()  # a joint that stalled in another gait gets its chance in this one
        self.switch_to(gait, f"trial {self._trials}")
        first = episode.walked
        self._walk(lambda: self._nearly_fell or self._has_shown_its_speed())
        walk = episode.latest(episode.walked - first, self.policy.learned())
        if self._nearly_fell:
            walk = replace(walk, stopped_by=Event(walk.end.t, EventKind.FALL, None, "the robot nearly fell"))
        return Trial(proposal, 0.0 if self._nearly_fell else self.policy.speed_made_good, walk, self._evidence(first))

    def _has_shown_its_speed(self) -> bool:
        return self.policy.straight_strides >= SETTINGS.trial_strides or self.policy.strides >= SETTINGS.most_strides

    def _walk(self, is_done: Callable[[], bool]) -> None:
        """A robot that tips braces until it is level, and goes on at half the size."""
        episode, rig = self._episode, self._rig

        def is_tipping(observation: Observation) -> bool:
            return bool(self._size) and rig.is_tipping(observation, episode.standing_tilt, self._size < 1)

        while not is_done():
            self._follow(self._size, lambda observation: is_done() or is_tipping(observation))
            if is_tipping(rig.loop.observe()):
                self._brace(episode.walked + rig.robot.ticks(SETTINGS.bracing_seconds))
                self._size, self._nearly_fell = self._size / 2 * (self._size / 2 >= SETTINGS.least_size), True

    def _brace(self, last: int) -> None:
        def is_level(observation: Observation) -> bool:
            return not self._rig.is_tipping(observation, self._episode.standing_tilt)

        while self._episode.walked < last and not is_level(self._rig.loop.observe()):
            self._follow(0.0, lambda observation: self._episode.walked >= last or is_level(observation))
        if not is_level(self._rig.loop.observe()):
            self._episode.note_standing_tilt()

    def _follow(self, size: float, until: Callable[[Observation], bool]) -> None:
        """Other signs of damage than a lost servo are no news."""
        self._episode.follow(self.policy, size, until)
        if self._rig.loop.health.missing.sum() > self._missing:
            raise Overtaken
        self._episode.overlook(DAMAGE)
        if self._episode.is_over:
            raise Overtaken

    def _evidence(self, first: int) -> Trajectory:
        """The ticks since `first`, after a lead-in whose readings are marked unknown."""
        robot = self._rig.robot
        kept = min(self._episode.walked - first, robot.ticks(SETTINGS.evidence_seconds))
        walk = self._episode.latest(kept + robot.ticks(SETTINGS.lead_in_seconds)).observed
        for values in (walk.angles, walk.poses.position, walk.poses.orientation):
            values[: len(walk) - kept] = np.nan
        return walk
