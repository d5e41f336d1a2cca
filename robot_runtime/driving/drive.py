"""A drive: a robot follows its pilot, and recovers on its way when it is damaged."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from firmware_bridge.damage import Damage, select_all
from robot_runtime.control.episode import Episode, Terms
from robot_runtime.control.rig import Rig, as_walked
from robot_runtime.control.walk import Walk
from robot_runtime.core.events import DAMAGE, Event, EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.pilot import Pilot, StraightAhead
from robot_runtime.core.policy import Policy
from robot_runtime.core.simulator import Simulator
from robot_runtime.diagnosis.diagnose import Diagnosis
from robot_runtime.driving.on_the_way import MeteredSimulator, OnTheWay, Overtaken
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.steered import SteeredGait
from robot_runtime.recovery.methods.model_based import ModelBased
from robot_runtime.recovery.procedure import NoGaitFound, Procedure, Recovery
from robot_runtime.recovery.search import Problem, Search

MAX_TRIALS = 8  # a robot on its way cannot be picked up, so it takes fewer risks than one on a test floor
WITHOUT_SERVO = ("remove", "unpower", "lock")  # what a silent servo may be diagnosed as


@dataclass(frozen=True)
class Observers:
    """Called as a recovery on the way starts, after each of its trials, and as it ends."""

    on_damage: Callable[[Event], None] = lambda event: None
    on_search: Callable[[Search], None] = lambda search: None
    on_recovered: Callable[[Recovery], None] = lambda recovery: None


def may_recover_unasked(rig: Rig) -> bool:
    return rig.robot.settings.recover_unasked in (("always",) if rig.handling.real else ("always", "simulation"))


def may_recover_on_the_way(rig: Rig) -> bool:
    return may_recover_unasked(rig) and rig.handling.on_fault != "stop" and rig.can_hold_line


class Drive:
    """With a `problem`, whose gait is ignored, it recovers where the robot's file and its handling allow."""

    def __init__(
        self, rig: Rig, pilot: Pilot, problem: Problem | None, observers: Observers | None = None, steered: bool = True
    ) -> None:
        self._rig, self._pilot, self._observers, self._steered = rig, pilot, observers or Observers(), steered
        self._problem = problem if may_recover_on_the_way(rig) else None
        self._trusts_its_gait = True  # until it first falls short; more recoveries for that would find nothing new

    def run(
        self,
        gait: Gait | Policy,
        seconds: float,
        damage: Iterable[Damage | str] = (),
        stop_on_fault: bool | None = None,
        record: bool = True,
    ) -> Walk:
        """A fall always ends it. Damage that was done before it starts is recovered from once it is noticed."""
        rig = self._rig
        recovers = self._problem is not None and isinstance(gait, Gait)
        is_cautious = rig.handling.stop_on_fault if stop_on_fault is None else stop_on_fault

        def stops(event: Event) -> bool:
            return event.kind == EventKind.FALL or (event.fault and is_cautious) or (recovers and event.kind in DAMAGE)

        episode = Episode(rig, Terms(seconds, self._pilot, stops, damage, record=record))
        if recovers and self._problem:
            rig.executor.warm_up(partial(_load_simulator, self._problem.simulator))
        policy = rig.prepare(gait, self._steered, turns=not isinstance(self._pilot, StraightAhead))
        if recovers and isinstance(policy, SteeredGait) and (lost := self._unexpectedly_missing(policy.gait)):
            cold_start = Event(
                0, EventKind.SERVO_LOST, lost[0], f"its gait is not one for a robot without {', '.join(lost)}"
            )
            policy = self._recover(episode, policy, cold_start)
        while True:
            if not episode.is_over:
                with rig.loop.detector.watching(rig.identity_of(policy)):
                    self._follow(episode, policy, recovers)
            if not (recovers and isinstance(policy, SteeredGait) and (alarm := episode.overlook(DAMAGE))):
                break
            lost_servos = any(event.kind == EventKind.SERVO_LOST for event in rig.loop.observe().events)
            if not lost_servos or self._unexpectedly_missing(policy.gait):
                policy = self._recover(episode, policy, alarm)
        return episode.finish(as_walked(gait, policy))

    def _follow(self, episode: Episode, policy: Policy, recovers: bool) -> None:
        """A robot can topple before its lost leg counts as lost, so it braces as soon as a whole leg is silent."""
        loop, legs = self._rig.loop, [list(joints) for joints in self._rig.robot.legs.values()]

        def has_silent_leg(observation: Observation) -> bool:
            silent = ~observation.reading.answered & ~loop.health.missing
            return recovers and any(silent[joints].all() for joints in legs)

        def is_interrupted(observation: Observation) -> bool:
            if recovers and self._trusts_its_gait and isinstance(policy, SteeredGait) and policy.falls_short:
                self._trusts_its_gait = False
                loop.announce(EventKind.DAMAGE_DETECTED, "the robot keeps falling short of its command", fault=True)
            return has_silent_leg(observation)

        while not episode.is_over:
            episode.follow(policy, until=is_interrupted)
            episode.follow(policy, 0.0, lambda observation: not has_silent_leg(observation))

    def _unexpectedly_missing(self, gait: Gait) -> list[str]:
        """Joints that do not answer, though the gait was not found for damage to them."""
        robot = self._rig.robot
        expected = select_all(
            robot.servos, [damage.target for damage in gait.situation if damage.kind in WITHOUT_SERVO]
        )
        return [robot.joints[joint] for joint in np.flatnonzero(self._rig.loop.health.missing & ~expected)]

    def _recover(self, episode: Episode, old: SteeredGait, alarm: Event) -> SteeredGait:
        """Returns the policy to go on with, which is the old one if the recovery is overtaken by events."""
        assert self._problem
        rig, observers, meter = self._rig, self._observers, MeteredSimulator(self._problem.simulator)
        runner = OnTheWay(rig, episode, old, meter)
        procedure = Procedure(
            runner, replace(self._problem, gait=old.gait, simulator=meter), ModelBased(in_a_hurry=True)
        )
        observers.on_damage(alarm)

        def announce(diagnosis: Diagnosis) -> None:
            rig.loop.announce(EventKind.DIAGNOSED, f"the robot walks as if it had {diagnosis}")

        def finished(search: Search) -> bool:
            observers.on_search(search)
            self._pilot.start_afresh()
            return search.done

        with suppress(Overtaken):
            try:
                procedure.try_gaits(MAX_TRIALS, finished, on_diagnosis=announce)
                chosen = procedure.choose()
            except NoGaitFound:
                episode.stop(
                    replace(alarm, message=f"{alarm.message}, and no gait was found that keeps it on its feet")
                )
                return old
            if chosen is not procedure.old:
                chosen = runner.fully_steered(chosen)
            recovery = procedure.result("default", chosen, procedure.old.walk if procedure.old else None)
            rig.loop.detector.forget()
            rig.loop.announce(EventKind.RECOVERED, recovery.describe())
            observers.on_recovered(recovery)
            self._pilot.start_afresh()
            return runner.switch_to(chosen.gait, "recovered gait")
        old.take_over(runner.policy)
        return old


def _load_simulator(simulator: Simulator) -> None:
    simulator.play(simulator.robot.stand[None, None])
