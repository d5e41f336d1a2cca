"""Notices damage while the robot walks, by comparing each tick with healthy ones at the same point of the stride."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.core.events import Event, EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.tick import Tick
from robot_runtime.description.robot import Robot
from robot_runtime.imc.response import Response


@dataclass(frozen=True)
class DetectorSettings:
    memory: int = 480  # healthy ticks kept for each gait: a minute's worth
    neighbours: int = 3  # of those, which predict a tick
    gaits: int = 8  # that are remembered
    settling_seconds: float = 1.0  # after a start, in which nothing is judged
    window_seconds: float = 2.0  # of evidence: about two strides
    learning_seconds: float = 2.5  # of healthy ticks, before any alarm
    spread_seconds: float = 30.0  # over which the healthy spread is averaged
    same_place: float = 0.1  # rad RMS between two points of a stride that count as the same
    near_place: float = 0.03  # and at which a difference counts for half
    same_speed: float = 0.3  # share by which two commands may differ, and be expected to feel alike
    same_turning: float = 0.07  # and rad/s likewise
    command_seconds: float = 1.0  # for which an earlier command still shows in the walk
    rough_turning: float = 0.25  # rad/s beyond which feet scuff too unevenly for a stride to be judged
    straight: float = 0.01  # rad/s within which the way made is judged too
    lost_way: float = 0.6  # share of the usual way that may be lost in a window, even if nothing else is odd
    least_way: float = 0.1  # m; less than that in a window is mostly sway
    # The least spreads, so that a very regular robot does not raise alarms over trifles.
    residual_floor: float = 0.005  # rad
    load_floor: float = 0.04  # share of the torque cap
    motion_floor: tuple[float, ...] = (0.004, 0.004, 0.015, 0.02, 0.02)  # each channel of `Pose.motion_since`
    clip: float = 32.0  # variances that one tick can count for, so that a single jolt is no alarm
    threshold: float = 11.0  # variances, as the mean of any channel over the window


SETTINGS = DetectorSettings()
TRAVEL = np.s_[-5:-3]  # of the signals: metres forward and left


class _Sample(NamedTuple):
    """`place` is the point of the stride, `command` what was asked now and lately, and `signals` what came of it."""

    place: Floats
    command: Floats
    signals: Floats

    @property
    def turning(self) -> float:
        return float(np.abs(self.command[:, 2]).max())


class _Baseline:
    """One gait's healthy ticks on this robot and floor."""

    def __init__(self, joints: int, channels: int) -> None:
        rows = SETTINGS.memory
        self._samples = _Sample(np.full((rows, 2 * joints), 1e3), np.zeros((rows, 2, 3)), np.zeros((rows, channels)))
        self.variance = np.zeros(channels)
        self.count = self.judged = 0

    def recall(self, sample: _Sample) -> tuple[Floats, float]:
        """The signals at the nearest places under such a command, and how far away those are, squared."""
        places, commands, signals = self._samples
        speed = SETTINGS.same_speed * np.hypot(*sample.command[0, :2]) + 1e-3
        alike = (np.abs(commands - sample.command) <= (speed, speed, SETTINGS.same_turning)).all(axis=(1, 2))
        distances = np.where(alike, np.square(places - sample.place).mean(axis=1), np.inf)
        nearest = np.argpartition(distances, SETTINGS.neighbours)[: SETTINGS.neighbours]
        nearest = nearest[distances[nearest] <= max(distances.min(), SETTINGS.same_place**2)]
        return signals[nearest].mean(axis=0), distances.min()

    def learn(self, sample: _Sample, surprise: Floats | None, span: int) -> None:
        for memory, values in zip(self._samples, sample, strict=True):
            memory[self.count % SETTINGS.memory] = values
        self.count += 1
        if surprise is not None:
            self.judged += 1
            self.variance += (surprise - self.variance) / min(self.judged, span)


def _surprise(sample: _Sample, usual: Floats, distance: float) -> Floats | None:
    """The squared difference. It means less, the further the remembered places are."""
    if distance > SETTINGS.same_place**2 or sample.turning > SETTINGS.rough_turning:
        return None
    return np.nan_to_num(np.square(sample.signals - usual)) / (1 + distance / SETTINGS.near_place**2)


class Detector:
    """Its residuals come from the fixed servo model and the goals really sent, so an IMC cannot hide damage from it.

    `level` is how suspicious it is. At 1 it reports damage.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot, self._response = robot, Response(robot)
        by_joint = np.repeat([SETTINGS.residual_floor, SETTINGS.load_floor], len(robot.servos))
        self._floor = np.square([*by_joint, *SETTINGS.motion_floor])
        self._baselines: dict[object, _Baseline] = {}
        self._baseline: _Baseline | None
        self._lately: Floats
        self.level = 0.0
        self._stop()

    @contextmanager
    def watching(self, gait: object) -> Iterator[None]:
        """What was learned of this gait on earlier walks still holds."""
        self._start(gait)
        try:
            yield
        finally:
            self._stop()

    def forget(self) -> None:
        """The robot has changed, and whatever it senses next is its normal."""
        self._baselines = {}
        if self._baseline:
            self._start(self._gait)

    def note(self, tick: Tick) -> None:
        weight = min(self._robot.period / SETTINGS.command_seconds, 1) if self._age else 1
        self._lately = self._lately + weight * (tick.command - self._lately)
        self._age += tick.phase == "walk"
        if tick.phase == "walk" and not tick.missed:
            self._ticks.append(tick)
        else:
            self._ticks.clear()

    def check(self, observation: Observation) -> list[Event]:
        baseline, ticks = self._baseline, self._robot.ticks
        if baseline is None:
            return []
        if lost := [str(event.joint) for event in observation.events if event.kind == EventKind.SERVO_LOST]:
            by_joint = np.isin(self._robot.joints, lost).astype(float)
            return self._alarm(observation.t, by_joint, f"has lost a servo ({', '.join(lost)})")
        if not observation.reading.powered[observation.reading.answered].all() or observation.events:
            self._recent.clear()
            self._way.clear()
        if len(self._ticks) < 2 or self._age < ticks(SETTINGS.settling_seconds):
            return []
        sample = self._sample(observation)
        usual, distance = baseline.recall(sample)
        self._unlearned.append((sample, surprise := _surprise(sample, usual, distance)))
        # Ticks count as healthy only once the window has passed over them, or as nearly as a short walk allows.
        while len(self._unlearned) > min(ticks(SETTINGS.window_seconds), baseline.count // 3):
            baseline.learn(*self._unlearned.popleft(), ticks(SETTINGS.spread_seconds))
        if not np.isfinite(distance) or baseline.judged < ticks(SETTINGS.learning_seconds):
            self._way.clear()
            return []
        doubt = 1 + ticks(SETTINGS.learning_seconds) / baseline.judged  # a young spread is unsure
        surprise = np.zeros_like(usual) if surprise is None else surprise
        self._recent.append((surprise, np.minimum(surprise / (doubt * baseline.variance + self._floor), SETTINGS.clip)))
        self._way.append([complex(*signals[TRAVEL]) for signals in (usual, sample.signals)])
        if sample.turning > SETTINGS.straight:
            self._way.clear()
        sizes, evidence = np.sum(self._recent, axis=0) / ticks(SETTINGS.window_seconds)
        self.level = max(evidence.max() / SETTINGS.threshold, self._share_of_way_lost() / SETTINGS.lost_way)
        if self.level < 1:
            return []
        # Healthy legs take over a hurt one's load and are as surely surprised, but by less.
        return self._alarm(observation.t, sizes[: len(self._robot.servos)], "feels wrong")

    def _share_of_way_lost(self) -> float:
        """Steering against a damage moves the joints to places that are not remembered, but this still shows."""
        usual, made = np.reshape(self._way, (-1, 2)).sum(axis=0)
        is_telling = len(self._way) == self._way.maxlen and abs(usual) > SETTINGS.least_way and np.isfinite(made)
        return float(1 - (made / usual).real) if is_telling else 0.0

    def _start(self, gait: object) -> None:
        self._stop()
        baseline = self._baselines.pop(gait, None) or _Baseline(len(self._robot.servos), len(self._floor))
        self._baselines = dict([*self._baselines.items(), (gait, baseline)][-SETTINGS.gaits :])
        self._gait, self._baseline = gait, baseline

    def _stop(self) -> None:
        self._baseline = None
        self._ticks: deque[Tick] = deque(maxlen=2)
        # Each tick's surprise, as it was and in variances.
        self._recent: deque[tuple[Floats, Floats]] = deque(maxlen=self._robot.ticks(SETTINGS.window_seconds))
        self._way: deque[list[complex]] = deque(maxlen=self._recent.maxlen)  # each tick's travel, as usual and as made
        self._unlearned: deque[tuple[_Sample, Floats | None]] = deque()
        self._age, self._lately = 0, np.zeros(3)

    def _sample(self, observation: Observation) -> _Sample:
        earlier, last = self._ticks
        response, reading, pose, before = self._response, observation.reading, observation.pose, last.observation
        expected = response.coasting(before.reading, earlier.goals) + response.gain * (last.goals - earlier.goals)
        motion = pose.motion_since(before.pose) if pose and before.pose else np.full(len(SETTINGS.motion_floor), np.nan)
        signals = np.concatenate(
            [reading.position - expected, reading.torque / self._robot.motors.torque_limit, motion]
        )
        return _Sample(
            np.concatenate([earlier.reference, last.reference]), np.array([last.command, self._lately]), signals
        )

    def _alarm(self, t: float, by_joint: Floats, what: str) -> list[Event]:
        servos = self._robot.servos
        legs = np.array([servo.leg or servo.joint for servo in servos])
        by_leg = (legs[:, None] == legs) @ by_joint
        servo = servos[int(np.lexsort((by_joint, by_leg))[-1])]
        self.forget()
        return [Event(t, EventKind.DAMAGE_DETECTED, servo.joint, f"{servo.leg or servo.joint} {what}", leg=servo.leg)]
