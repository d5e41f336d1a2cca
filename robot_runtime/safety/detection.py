"""Notices damage while the robot walks, by comparing each tick with healthy ones at the same point of the stride."""

from collections import deque
from collections.abc import Hashable

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.control.records import Event, Senses, Tick
from robot_runtime.description.robot import Robot
from robot_runtime.imc.response import Response

MEMORY, NEIGHBOURS = 480, 3  # ticks
SETTLING_SECONDS, WINDOW_SECONDS, LEARNING_SECONDS, SPREAD_SECONDS = 1.0, 2.0, 1.5, 30.0
FAMILIAR = 0.1  # rad RMS between two points of a stride that count as the same
# The least spread of a residual in rad, of a load as a share of the cap, and of each channel of `Pose.motion`.
RESIDUAL_FLOOR, LOAD_FLOOR, MOTION_FLOOR = 0.005, 0.04, (0.004, 0.004, 0.015, 0.02, 0.02)
CLIP, THRESHOLD = 32.0, 11.0  # in variances: for one tick, and for the mean of any channel over the window
MAX_GAITS = 8


class _Normal:
    """What one gait feels like on this robot and floor."""

    def __init__(self, joints: int, channels: int) -> None:
        self.places, self.feelings = np.full((MEMORY, 2 * joints), 1e3), np.zeros((MEMORY, channels))
        self.variance = np.zeros(channels)
        self.count = self.judged = 0

    def surprise(self, place: Floats, feeling: Floats) -> Floats | None:
        """The squared difference from what is remembered of this place, if anything is."""
        distances = np.square(self.places - place).mean(axis=1)
        nearest = np.argpartition(distances, NEIGHBOURS)[:NEIGHBOURS]
        nearest = nearest[distances[nearest] < FAMILIAR**2]
        if not len(nearest):
            return None
        return np.nan_to_num(np.square(feeling - self.feelings[nearest].mean(axis=0)))

    def learn(self, place: Floats, feeling: Floats, surprise: Floats | None, span: int) -> None:
        self.places[self.count % MEMORY], self.feelings[self.count % MEMORY] = place, feeling
        self.count += 1
        if surprise is not None:
            self.judged += 1
            self.variance += (surprise - self.variance) / min(self.judged, span)


class Detector:
    """Its residuals come from the fixed servo model and the goals really sent, so an IMC cannot hide damage from it.

    `level` is how suspicious it is. At 1 it reports damage.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot, self._response = robot, Response(robot)
        self._floor = np.square([*np.repeat([RESIDUAL_FLOOR, LOAD_FLOOR], len(robot.servos)), *MOTION_FLOOR])
        self._normals: dict[Hashable, _Normal] = {}
        self._normal: _Normal | None
        self.level = 0.0
        self.stop()

    def start(self, gait: Hashable) -> None:
        """Watch a walk. What was learned of this gait on earlier walks still holds."""
        self.stop()
        normal = self._normals.pop(gait, _Normal(len(self._robot.servos), len(self._floor)))
        self._normals = dict([*self._normals.items(), (gait, normal)][-MAX_GAITS:])
        self._gait, self._normal = gait, normal

    def stop(self) -> None:
        self._normal = None
        self._ticks: deque[Tick] = deque(maxlen=2)
        # Each tick's surprise, as it was and in variances.
        self._recent: deque[tuple[Floats, Floats]] = deque(maxlen=self._robot.ticks(WINDOW_SECONDS))
        self._unlearned: deque[tuple[Floats, Floats, Floats | None]] = deque()
        self._age = 0

    def forget(self) -> None:
        """The robot has changed, and whatever it feels next is its normal."""
        self._normals = {}
        if self._normal:
            self.start(self._gait)

    def note(self, tick: Tick) -> None:
        self._age += tick.phase == "walk"
        if tick.phase == "walk" and not tick.missed:
            self._ticks.append(tick)
        else:
            self._ticks.clear()

    def check(self, senses: Senses) -> list[Event]:
        if self._normal is None:
            return []
        if lost := [str(event.joint) for event in senses.events if event.kind == "servo_lost"]:
            return self._alarm(
                senses.t, np.isin(self._robot.joints, lost).astype(float), f"has lost a servo ({', '.join(lost)})"
            )
        if not senses.reading.powered[senses.reading.answered].all() or senses.events:
            self._recent.clear()
        if len(self._ticks) < 2 or self._age < self._robot.ticks(SETTLING_SECONDS):
            return []
        place, feeling = np.concatenate([tick.reference for tick in self._ticks]), self._feeling(senses)
        normal, surprise = self._normal, self._normal.surprise(place, feeling)
        self._unlearned.append((place, feeling, surprise))
        # Ticks count as healthy only once the window has passed over them, or as nearly as a short walk allows.
        while len(self._unlearned) > min(self._robot.ticks(WINDOW_SECONDS), normal.count // 3):
            normal.learn(*self._unlearned.popleft(), self._robot.ticks(SPREAD_SECONDS))
        if surprise is None or normal.judged < self._robot.ticks(LEARNING_SECONDS):
            return []
        doubt = 1 + self._robot.ticks(LEARNING_SECONDS) / normal.judged  # a young spread is unsure
        self._recent.append((surprise, np.minimum(surprise / (doubt * normal.variance + self._floor), CLIP)))
        sizes, evidence = np.sum(self._recent, axis=0) / self._robot.ticks(WINDOW_SECONDS)
        self.level = evidence.max() / THRESHOLD
        if self.level < 1:
            return []
        # Sound legs take over a hurt one's load and are as surely surprised, but by less.
        return self._alarm(senses.t, sizes[: len(self._robot.servos)], "feels wrong")

    def _feeling(self, senses: Senses) -> Floats:
        earlier, last = self._ticks
        response, reading = self._response, senses.reading
        expected = response.coasting(last.senses.reading, earlier.goals) + response.gain * (last.goals - earlier.goals)
        moved = senses.pose.motion_since(last.senses.pose) if senses.pose and last.senses.pose else None
        motion = np.full(len(MOTION_FLOOR), np.nan) if moved is None else moved
        return np.concatenate([reading.position - expected, reading.torque / self._robot.motors.torque_limit, motion])

    def _alarm(self, t: float, by_joint: Floats, what: str) -> list[Event]:
        servos = self._robot.servos
        legs = np.array([servo.leg or servo.joint for servo in servos])
        by_leg = (legs[:, None] == legs) @ by_joint
        servo = servos[int(np.lexsort((by_joint, by_leg))[-1])]
        self.forget()
        return [Event(t, "damage_detected", servo.joint, f"{servo.leg or servo.joint} {what}", leg=servo.leg)]
