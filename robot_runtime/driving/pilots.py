"""Pilots that follow a velocity, or lead to places."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from firmware_bridge.errors import BadInput
from robot_runtime.core.observation import Observation
from robot_runtime.core.pilot import EAGERNESS, Pilot
from robot_runtime.core.policy import Reach
from robot_runtime.core.twist import STILL, Twist
from robot_runtime.pose.source import Pose

MAX_DISTANCE = 1000.0  # m
MAX_RATE = 100.0  # m/s or rad/s; far beyond any robot, and still scaled down without overflow

Commands = Callable[[Observation], Sequence[float] | None]


class Velocity(Pilot):
    """One command throughout, or whatever a function returns at each tick."""

    means_exactly = True

    def __init__(self, velocity: Sequence[float] | Commands) -> None:
        fixed = None if callable(velocity) else _twist(velocity)
        self._commands: Commands = velocity if callable(velocity) else lambda _: fixed

    def command(self, observation: Observation, reach: Reach) -> Twist | None:
        return None if (velocity := self._commands(observation)) is None else _twist(velocity)


def _twist(velocity: Sequence[float]) -> Twist:
    if len(velocity) != 3 or not all(abs(rate) <= MAX_RATE for rate in velocity):
        raise BadInput(f"A velocity is m/s forward, m/s left and rad/s, each within ±{MAX_RATE:g}, not {velocity}.")
    return Twist(*map(float, velocity))


@dataclass(frozen=True)
class PlacesSettings:
    aim: float = 0.4  # share of the tolerance to aim for, which leaves room for sway and for the tracker's error
    smoothing_seconds: float = 0.7  # of the heading, against the body's sway
    drift_seconds: float = 4.0  # over which the direction of travel is learned
    turning_gain: float = 0.7  # rad/s for each radian off the bearing; the gait answers about a second late
    straight_on: float = 0.05  # rad off the bearing that is left alone, so that the command is mostly steady
    turn_first: float = 1.2  # rad off the bearing at which it turns as tightly as it can
    tight: float = 0.6  # share of its turning radius that it then asks for, to be sure of getting its tightest turn
    clearance: float = 1.3  # turning radii from a place that it would circle, at which it turns back
    approach_seconds: float = 2.0  # it slows so as to be this far from the place, and can still turn to it
    blind_seconds: float = 5.0  # for which it stands and waits, when tracking is lost
    stuck_seconds: float = 60.0  # without getting nearer, after which it gives up: time for a wide turn
    nearer: float = 0.05  # m that count as progress


SETTINGS = PlacesSettings()


class Places(Pilot):
    """To each place in turn. They are metres forward and left of where the robot starts."""

    def __init__(self, places: Sequence[Sequence[float]], tolerance: float, period: float) -> None:
        if not len(places) or not all(len(place) == 2 and math.hypot(*place) <= MAX_DISTANCE for place in places):
            raise BadInput(f"Each target must be two numbers, within {MAX_DISTANCE:g} m of the start.")
        if not 0 < tolerance <= MAX_DISTANCE:
            raise BadInput(f"The tolerance must be a distance above 0, not {tolerance}.")
        self.places, self._tolerance, self._period = [complex(*place) for place in places], tolerance, period
        self.passed, self.distance = 0, abs(self.places[0])
        self._origin: Pose | None = None
        self._is_clearing = False
        self._progress = math.inf, 0.0  # the distance at the last progress, and its time
        self._facing, self._drift, self._nearest, self._blind_for = 1 + 0j, 0j, math.inf, 0.0

    @property
    def reached(self) -> bool:
        return self.passed == len(self.places)

    def command(self, observation: Observation, reach: Reach) -> Twist | None:
        if (pose := observation.pose) is None:
            return self._wait()
        self._origin, self._blind_for = self._origin or pose, 0.0
        here = complex(*pose.travel_since(self._origin))
        facing = cmath.rect(1, float(pose.heading - self._origin.heading))
        self._facing += min(self._period / SETTINGS.smoothing_seconds, 1) * (facing - self._facing)
        if observation.estimate.travel is not None:
            velocity = complex(observation.estimate.travel) / self._period
            self._drift += self._period / SETTINGS.drift_seconds * (velocity - self._drift)
        while not self.reached and self._is_at(here, self.places[self.passed]):
            self.passed, self._nearest, self._progress = self.passed + 1, math.inf, (math.inf, observation.t)
        if self.distance < self._progress[0] - SETTINGS.nearer:
            self._progress = self.distance, observation.t
        if observation.t - self._progress[1] > SETTINGS.stuck_seconds:
            self.complaint = f"the robot has got no nearer to its place for {SETTINGS.stuck_seconds:g} s"
        return None if self.reached or self.complaint else self._towards(self.places[self.passed] - here, reach)

    def start_afresh(self) -> None:
        self._progress = math.inf, 0.0

    def _is_at(self, here: complex, place: complex) -> bool:
        """Close to it, or within the tolerance and past the nearest that it will get."""
        self.distance = abs(place - here)
        self._nearest, aim = min(self._nearest, self.distance), SETTINGS.aim * self._tolerance
        return self.distance <= aim or self._nearest + aim / 2 < self.distance <= self._tolerance

    def _towards(self, way: complex, reach: Reach) -> Twist:
        # A gait that crabs goes a little aside from where it faces.
        course = self._facing * (self._drift + cmath.rect(reach.speed / 3, reach.direction))
        error = cmath.phase(way / course) if course else 0.0
        long_way = error - math.copysign(math.tau, error)
        if abs(long_way) / reach.turn(long_way).rate < abs(error) / reach.turn(error).rate:
            error = long_way  # a lame robot may turn so much better to one side
        rate, radius = reach.turn(error)
        turning = min(SETTINGS.turning_gain * max(abs(error) - SETTINGS.straight_on, 0), rate)
        speed = min(EAGERNESS * reach.speed, max(abs(way) / SETTINGS.approach_seconds, reach.speed / 3))
        tightest = SETTINGS.tight * turning * radius
        speed = max(speed * (1 - (error / SETTINGS.turn_first) ** 2), tightest)
        from_centre = abs(cmath.rect(abs(way), abs(error)) - 1j * radius)  # of the circle that it can turn on
        room = SETTINGS.clearance * radius if self._is_clearing else radius - SETTINGS.aim * self._tolerance
        self._is_clearing = from_centre < room and abs(error) > SETTINGS.turn_first / 2
        if self._is_clearing:
            speed, turning = reach.speed, 0  # it would only circle the place, so it first gets further from it
        return Twist.towards(reach.direction, speed, math.copysign(turning, error))

    def _wait(self) -> Twist | None:
        self._blind_for += self._period
        if self._blind_for > SETTINGS.blind_seconds:
            self.complaint = f"tracking has been lost for {SETTINGS.blind_seconds:g} s"
        return None if self.complaint else STILL
