"""A gait that follows a command, and corrects its steering from what the robot measures.

The helm sets how tightly the gait turns, and the pace how fast it is played. Feedback works on means over the last
stride, so that the body's sway is not taken for an error. Its gains are per stride, so they suit any gait at any pace.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.core.observation import Observation
from robot_runtime.core.policy import Policy, Reach, Turn
from robot_runtime.core.twist import Twist
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.steering import change_at, offsets


@dataclass(frozen=True)
class SteeringSettings:
    # The mean over a stride is half a stride late, so gains near 1 per stride would swing.
    heading_gain: float = 0.55  # share of a heading error that is taken out in a stride
    learning_gain: float = 0.35  # share of the steering's own error that is learned in a stride
    speed_gain: float = 0.35  # share of the way lost that is made up in a stride
    catching_up: float = 0.2  # share by which that may change the speed
    lookahead_strides: float = 3.5  # the robot heads for the point of its line that is this far ahead
    steepest_return: float = 0.6  # rad, to its line
    largest_lag: float = 1.0  # rad; heading that a robot could not keep up with is not owed for ever
    owed_turn: float = 0.2  # rad; what a turn lags beyond this is forgotten, or the robot would overshoot at its end
    heading_first: float = 0.15  # rad/s of commanded turn, from which it no longer faces aside to make up for crabbing
    line_memory: float = 0.3  # rad of commanded turn, over which the old line is forgotten
    speed_ratios: tuple[float, float] = (0.25, 2.5)  # believable bounds on the real speed over the simulated
    pace_rate: float = 1.5  # per second, so that starting and stopping take under a second
    helm_rate: float = 2.5  # knots per second
    resting_pace: float = 0.03  # below this, the gait fades into standing
    slowest_pace: float = 0.15  # a stride's ticks are remembered down to this pace
    creep: float = 0.2  # share of its speed that a gait may use to turn, if it cannot turn on the spot
    straight_enough: float = 0.08  # rad/s of commanded turn, within which a stride shows how the gait goes straight
    trim_strides: float = 6.0  # over which such strides are averaged, so that getting on to the line is forgotten
    hopeless_turning: float = 0.03  # rad/s that the helm cannot take out, and that ruin a minute's walk
    failing_speed: float = 0.6  # share of the expected speed; wear and a reality gap leave more than this
    failing_turning: float = 0.3  # rad/s, likewise
    tolerance: float = 0.15  # share by which a command may be missed before the user is told
    early_tolerance: float = 0.45  # and while only simulation has said what is within reach
    early_strides: float = 7.0


SETTINGS = SteeringSettings()
# Any gait is taken to manage this much, in m/s and rad/s, because they are the units in which its arcs are compared.
LEAST_SPEED, LEAST_TURNING = 0.02, 0.05


class _Progress(NamedTuple):
    """What one tick added, or the sum over a stride. `played` is seconds of the gait; the errors are times that."""

    played: Floats
    forward: Floats
    expected_forward: Floats
    surplus_turn: Floats
    heading_error: Floats
    offset: Floats
    behind: Floats
    along_line: Floats
    across_line: Floats
    wanted_turn: Floats


class SteeredGait(Policy):
    """The gait must have a steering. Without a measured pose, commands are followed as simulation expects."""

    def __init__(self, robot: Robot, gait: Gait, name: str = "steered gait", batch: tuple[int, ...] = ()) -> None:
        assert gait.valid_steering
        self.gait, self.imc, self._steering, self._name = gait, gait.imc, gait.valid_steering, name
        self._robot, self._batch = robot, batch
        self._waveform, self._stride = gait.waveform(robot), gait.stride_seconds(robot)
        self._forward, self._turning, self._changes = map(self._steering.column, ("forward", "turning", "change"))
        self._helms, self._velocity = self._steering.helms, self._steering.velocity
        self._speed = max(abs(self._velocity), LEAST_SPEED)
        # A fine table of the arcs, because their tightness is not linear in the helm.
        self._fine_helms = np.linspace(0, self._helms[-1], 8 * len(self._helms))
        self._fine_forward, self._fine_turning = self._expected(self._fine_helms)
        self.reset()

    @property
    def name(self) -> str:
        return self._name

    @property
    def reach(self) -> Reach:
        ratio, error = float(np.mean(self._speed_ratio)), float(np.mean(self._turning_error))
        rates = np.maximum([self._turning[-1] + error, -self._turning[0] - error], LEAST_TURNING)
        radii = ratio * np.maximum(self._forward[[-1, 0]], 0) / rates
        return Reach(self._speed * ratio, self._steering.direction, *map(Turn, rates.tolist(), radii.tolist()))

    @property
    def strides(self) -> float:
        """Walked since the start."""
        return float(np.mean(self._played)) / self._stride

    @property
    def straight_strides(self) -> float:
        """Of those, the ones that `learned` can go by."""
        return float(np.mean(self._played_straight)) / self._stride

    @property
    def falls_short(self) -> bool:
        """Whether the robot has turned out much slower than its steering expects, or can hardly be kept straight."""
        is_slow = np.mean(self._speed_ratio) < SETTINGS.failing_speed
        return bool(is_slow or abs(np.mean(self._turning_error)) > SETTINGS.failing_turning)

    def reset(self) -> None:
        zeros = np.zeros(self._batch)
        self._time, self._played, self._size = zeros, zeros, zeros + 1
        self._helm, self._pace, self._wanted_turning = zeros + self._steering.straight, zeros, zeros
        self._speed_ratio, self._turning_error, self._drift = zeros + 1, zeros, zeros + self._velocity
        self._heading_error, self._offset, self._behind, self._wanted_speed = zeros, zeros, zeros, zeros
        self._angles, self._played_straight, self._mean_heading_error = self._robot.stand, zeros, zeros
        remembered = self._robot.ticks(self._stride / SETTINGS.slowest_pace)
        self._recent = np.zeros((len(_Progress._fields), *self._batch, remembered))  # newest first
        self._settled: Floats = np.zeros((len(_Progress._fields), *self._batch))
        self._has_started, self.shortfall = False, None

    def step(self, observation: Observation, command: Twist) -> Floats:
        direction, period = self._steering.direction, self._robot.period
        stride = self._review(observation)
        speed = np.asarray(command.forward * math.cos(direction) + command.left * math.sin(direction))
        speed = speed if self._steering.reversible else np.maximum(speed, 0)
        sign = np.where(speed < 0, -1.0, 1.0)  # played backwards, a gait also turns the other way
        speed, turning = self._within_reach(np.abs(speed), sign * command.turning)
        self._wanted_speed, self._wanted_turning = sign * speed, sign * turning
        self._note_shortfall(command, sign * speed, sign * turning)
        speed = speed * self._catching_up(stride, sign)
        pace = self._controls(speed, turning)[1]
        helm, pace = self._controls(speed, turning + sign * np.minimum(pace, 1) * self._correction(stride, sign))
        self._move_controls(helm, sign * np.minimum(pace, 1))
        self._time = self._time + self._pace * period
        angles = self._waveform(self._time) + offsets(change_at(self._changes, self._helm), self._time / self._stride)
        # At full pace the servos' top speed rounds a gait off. Played slowly, it must keep that shape.
        travel = self._robot.motors.top_speed * period * np.abs(self._pace)[..., None]
        self._angles = _towards(self._angles, np.clip(angles, self._robot.lower, self._robot.upper), travel)
        return self._robot.stand + self._size[..., None] * (self._angles - self._robot.stand)

    def take_over(self, other: "SteeredGait") -> None:
        """Keep to the line that another policy was holding. If it walked the same gait, carry on in mid-stride."""
        self._heading_error, self._offset = other._heading_error, other._offset
        self._angles, self._mean_heading_error = other._angles, other._mean_heading_error
        if other.gait.digest == self.gait.digest:
            self._time = other._time

    @property
    def speed_made_good(self) -> float:
        """At full pace, as this walk has shown so far."""
        steering = self.learned().steering
        assert steering
        # A gait that cannot be straightened walks in circles, and makes nothing good.
        return abs(steering.velocity) * float(np.clip(1 + steering.authority / SETTINGS.hopeless_turning, 0, 1))

    def learned(self) -> Gait:
        """The gait with its steering corrected by this walk, if that was long enough to tell."""
        total = _Progress(*self._settled.reshape(len(self._settled), -1).sum(axis=1))
        if self.straight_strides < 1 or total.expected_forward <= 0:
            return self.gait
        ratio = float(np.clip(total.forward / total.expected_forward, *SETTINGS.speed_ratios))
        return self.gait.with_steering(self._steering.corrected(ratio, float(total.surplus_turn / total.played)))

    def _expected(self, helm: Floats) -> tuple[Floats, Floats]:
        return np.interp(helm, self._helms, self._forward), np.interp(helm, self._helms, self._turning)

    def _review(self, observation: Observation) -> _Progress:
        """Take in the tick that has just ended, and return the means over the last stride."""
        estimate, period = observation.estimate, self._robot.period
        played, sign = np.abs(self._pace) * period, np.sign(self._pace)
        forward, turning = self._expected(self._helm)
        if estimate.travel is None or estimate.turn is None or not self._has_started:
            travel = sign * played * self._speed_ratio * forward * self._drift / np.maximum(self._drift.real, 1e-6)
            turn = sign * played * (turning + self._turning_error)
        else:
            travel, turn = estimate.travel * np.exp(-1j * self._steering.direction), estimate.turn
        wanted_turn = self._wanted_turning * period
        on_line = travel * np.exp(1j * (self._heading_error + (turn - wanted_turn) / 2))
        self._heading_error = np.clip(self._heading_error + turn - wanted_turn, -math.pi / 2, math.pi / 2)
        lag = self._mean_heading_error - np.clip(self._mean_heading_error, -SETTINGS.owed_turn, SETTINGS.owed_turn)
        self._heading_error = self._heading_error - lag * np.minimum(np.abs(wanted_turn) / SETTINGS.line_memory, 1)
        self._offset = (self._offset + on_line.imag) * np.exp(-np.abs(wanted_turn) / SETTINGS.line_memory)
        travel = on_line * np.exp(-1j * self._mean_heading_error)  # in the body's frame, without its sway
        most = SETTINGS.catching_up / SETTINGS.speed_gain * self._stride * self._speed
        self._behind = np.clip(self._behind + self._wanted_speed * period - travel.real, -2 * most, 2 * most)
        newest = _Progress(
            played,
            sign * travel.real,
            played * forward,
            sign * turn - played * turning,
            played * self._heading_error,
            played * self._offset,
            played * self._behind,
            sign * on_line.real,
            sign * on_line.imag,
            np.abs(wanted_turn),
        )
        self._played = self._played + played
        self._recent[..., 1:], self._recent[..., 0] = self._recent[..., :-1], newest
        spans = self._recent[0]
        shares = np.clip((self._stride - np.cumsum(spans, axis=-1) + spans) / np.maximum(spans, 1e-9), 0, 1)
        sums = (self._recent * shares).sum(axis=-1)
        means = sums / np.maximum(sums[0], 1e-9)
        # The first stride starts from standing, and says little about the rest.
        weight = played * np.clip(self._played / self._stride - 1.5, 0, 1) * self._size
        stride = _Progress(*means)
        self._mean_heading_error = stride.heading_error
        straight = weight * (stride.wanted_turn < SETTINGS.straight_enough)
        self._settled += (means - self._settled / (SETTINGS.trim_strides * self._stride)) * straight
        self._played_straight = self._played_straight + straight
        self._learn(stride, SETTINGS.learning_gain * weight / self._stride)
        return stride

    def _learn(self, stride: _Progress, rate: Floats) -> None:
        self._turning_error = self._turning_error + rate * (stride.surplus_turn - self._turning_error)
        surprise = stride.forward - self._speed_ratio * stride.expected_forward
        scaled = stride.expected_forward / (stride.expected_forward**2 + (0.3 * self._speed) ** 2)
        self._speed_ratio = np.clip(self._speed_ratio + rate * surprise * scaled, *SETTINGS.speed_ratios)
        drift = (stride.along_line + 1j * stride.across_line) * np.exp(-1j * stride.heading_error)
        self._drift = self._drift + rate / 2 * (drift - self._drift) * (stride.expected_forward > self._speed / 2)

    def _catching_up(self, stride: _Progress, sign: Floats) -> Floats:
        """The factor on the speed that makes up for way that was lost, or gained."""
        strides_behind = sign * stride.behind / (self._stride * self._speed * self._speed_ratio)
        known = np.minimum(self._played / self._stride, 1) ** 2
        return 1 + np.clip(SETTINGS.speed_gain * known * strides_behind, -SETTINGS.catching_up, SETTINGS.catching_up)

    def _correction(self, stride: _Progress, sign: Floats) -> Floats:
        """The rad/s, at full pace, that bring the robot back to its line. A gait that crabs has to face aside."""
        lookahead = SETTINGS.lookahead_strides * self._stride * self._speed * self._speed_ratio
        back = np.clip(np.arctan(sign * stride.offset / lookahead), -SETTINGS.steepest_return, SETTINGS.steepest_return)
        crab = np.clip(np.angle(self._drift), -SETTINGS.largest_lag, SETTINGS.largest_lag)
        crab = crab * np.maximum(1 - np.abs(self._wanted_turning) / SETTINGS.heading_first, 0)
        known = np.minimum(self._played / self._stride, 1) ** 2
        under_way = np.minimum(np.abs(self._wanted_speed) / (SETTINGS.creep * self._speed), 1)  # or it has no line
        return (
            -SETTINGS.heading_gain / self._stride * (known * stride.heading_error + under_way * (known * back + crab))
        )

    def _controls(self, speed: Floats, turning: Floats) -> tuple[Floats, Floats]:
        """The helm and the pace that give this twist. If that takes more than full pace, the turn comes first."""
        turning_unit = max(self._turning[-1], -self._turning[0], LEAST_TURNING)
        ahead, around = speed / (self._speed * self._speed_ratio), turning / turning_unit
        arcs_ahead = self._fine_forward / self._speed
        arcs_around = (self._fine_turning + self._turning_error[..., None]) / turning_unit
        bearings = np.maximum.accumulate(np.arctan2(arcs_around, np.maximum(arcs_ahead, 0)), axis=-1)
        helm = _interpolate(np.arctan2(around, ahead), bearings, self._fine_helms)
        forward, rate = self._expected(helm)
        forward, rate = np.maximum(forward / self._speed, 1e-6), (rate + self._turning_error) / turning_unit
        pace = np.hypot(ahead, around) / np.maximum(np.hypot(forward, rate), 1e-6)
        pace = np.minimum(pace, np.maximum(ahead, SETTINGS.creep) / forward)  # never faster than asked
        flat_out = np.interp(turning - self._turning_error, self._turning, self._helms)
        return np.where(pace > 1, flat_out, helm), pace

    def _within_reach(self, speed: Floats, turning: Floats) -> tuple[Floats, Floats]:
        """A command beyond reach keeps its arc, and is walked more slowly."""
        pace = np.maximum(self._controls(speed, turning)[1], 1)
        speed, turning = speed / pace, turning / pace
        most = self._controls(speed, turning)[1] * (self._turning[[0, -1]] + self._turning_error[..., None]).T
        return speed, np.clip(turning, np.minimum(most[0], 0), np.maximum(most[1], 0))

    def _note_shortfall(self, command: Twist, speed: Floats, turning: Floats) -> None:
        if not self._batch:
            doing = Twist.towards(self._steering.direction, float(speed), float(turning))
            asked, given = complex(*command[:2]), complex(*doing[:2])
            tolerance = SETTINGS.early_tolerance if self.strides < SETTINGS.early_strides else SETTINGS.tolerance
            slow = abs(asked - given) > tolerance * abs(asked) + 1e-3
            wide = abs(command.turning - doing.turning) > tolerance * abs(command.turning) + 1e-3
            self.shortfall = doing if slow or wide else None

    def _move_controls(self, helm: Floats, pace: Floats) -> None:
        """A walk starts as the gait does in open loop. After that, nothing jumps."""
        period, walking = self._robot.period, np.abs(pace) > SETTINGS.resting_pace
        if not self._has_started:
            self._helm, self._pace, self._size, self._has_started = helm, pace, np.asarray(walking * 1.0), True
        self._helm = _towards(self._helm, np.where(walking, helm, self._helm), SETTINGS.helm_rate * period)
        self._pace = _towards(self._pace, pace, SETTINGS.pace_rate * period)
        self._size = np.asarray(_towards(self._size, np.where(walking, 1.0, 0.0), SETTINGS.pace_rate * period))


def _towards(value: Floats, goal: Floats, most: Floats | float) -> Floats:
    return value + np.minimum(np.maximum(goal - value, -most), most)


def _interpolate(wanted: Floats, rising: Floats, values: Floats) -> Floats:
    """`np.interp` for evenly spaced `values`, with a table for each robot of a batch."""
    gaps = np.maximum(np.diff(rising, axis=-1), 1e-9)
    passed = np.clip((wanted[..., None] - rising[..., :-1]) / gaps, 0, 1).mean(axis=-1)
    return values[0] + passed * (values[-1] - values[0])
