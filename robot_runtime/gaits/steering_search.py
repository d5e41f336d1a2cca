"""Finds a gait's steering in simulation.

Nudging each term of a change both ways shows how it moves the gait's speed and turning. Damped Gauss-Newton steps then
lead from going straight, through ever tighter arcs, to turning on the spot. Each step leaves a knot.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from firmware_bridge.units import Flags, Floats
from robot_runtime.core.simulator import MAX_CHUNK, Simulator, Situation, limited, tick_ends, with_and_without_wear
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.steering import TERMS, Knot, Steering, offsets


@dataclass(frozen=True)
class SteeringSearchSettings:
    # What each side's knots aim at in turn: a share of the straight speed, and rad/s.
    aims: tuple[tuple[float, float], ...] = ((0.95, 0.15), (0.75, 0.32), (0.4, 0.45), (0.0, 0.5))
    # Rad of each round of nudges at an aim. The first is well above the noise of contacts, yet nearly linear.
    nudges: tuple[float, ...] = (0.15, 0.3, 0.15)
    simulated_seconds: float = 2600.0  # after which an aim gets one step, with the effects already known
    slower_paces: tuple[float, ...] = (0.55,)  # at which a knot must work too
    ambition: float = 0.15  # share by which a condition in which the gait is slow is asked to catch up with the others
    near_enough: float = 0.15  # error at which an aim counts as met
    shortlist: int = 7  # of a step's tries, which do best in one condition and are then walked in all
    finalists: int = 4  # of those, which are checked in turn until one is safe
    longest_step: float = 0.5  # rad, in any one term
    turning_unit: float = 0.3  # rad/s of error that counts as much as missing the whole speed
    sideways_weight: float = 0.9  # crabbing can be made up for, so it counts for less
    # A turn should not work the servos or rock the body more than going straight does. These excesses count as much
    # as missing the whole speed.
    load_unit: float = 0.4  # share of the stall torque
    tilt_unit: float = 0.6  # rad
    rocking: float = (
        0.22  # rad of further tilt, beyond which a knot is too near a fall for a simulation to vouch for it
    )
    minds_stalls: bool = True
    least_authority: float = 0.1  # rad/s; a gait that cannot turn is useless, so with less it tries again, minding none
    checked_paces: tuple[float, ...] = (0.3,)  # a slow body has time to tip or to stall
    least_speed: float = 0.08  # m/s: errors of a slower gait are measured against this
    standstill: float = 0.02  # m/s, below which a gait has no direction of its own
    start_strides: float = 0.75  # before a walk from standing is steady
    strides: int = 1  # over which a change is judged, after that
    checking_strides: int = 3  # over which the knots are measured at the end
    least_gain: float = 0.01  # rad/s by which a knot must turn more than the last
    forward_cone: float = math.radians(50)  # a gait that goes further aside than this was meant to


SETTINGS = SteeringSearchSettings()
MOTION, EFFORT, TILT = np.s_[:3], np.s_[3:], 4  # of a walk's results
# For a robot that walks on while it thinks.
THOROUGH = SteeringSearchSettings(simulated_seconds=6000)
# Enough to hold a line at full pace, and so quick that a walk is not kept waiting.
LINE = SteeringSearchSettings(
    aims=((0.85, 0.22), (0.6, 0.45)),
    simulated_seconds=600,
    slower_paces=(),
    checked_paces=(),
    least_authority=-math.inf,
)
# Enough to rank gaits.
QUICK = replace(LINE, simulated_seconds=0)
# The paper's CPG never repeats, so each walk must span several strides. It is also far slower than the others.
UNSTEADY = replace(LINE, aims=((0.85, 0.06),), simulated_seconds=8000, strides=3, turning_unit=0.08, least_speed=0.03)


def find_steering(
    simulator: Simulator,
    gait: Gait,
    situation: Situation = (),
    direction: float | None = None,
    settings: SteeringSearchSettings = SETTINGS,
) -> Gait:
    """The gait, with a steering for the robot in that situation. No knot falls in simulation unless the gait does."""
    if not gait.generator.repeats:
        settings = UNSTEADY
    steering = _Search(simulator, gait, situation, direction, settings).run()
    if steering.authority < settings.least_authority:
        bolder = _Search(simulator, gait, situation, direction, replace(settings, minds_stalls=False)).run()
        steering = max(steering, bolder, key=lambda each: each.authority)
    return gait.with_steering(steering)


@dataclass(frozen=True)
class _Point:
    """`twist` has a row for each condition: forward, left and turning at full pace, and then load and tilt.

    `effects` are what nudging each term down, and then up, did to them nearby.
    """

    change: Floats
    twist: Floats
    effects: Floats
    nudge: float


class _Search:
    def __init__(
        self,
        simulator: Simulator,
        gait: Gait,
        situation: Situation,
        direction: float | None,
        settings: SteeringSearchSettings,
    ) -> None:
        self._simulator, self._gait, self._settings = simulator, gait, settings
        situations = with_and_without_wear(simulator.robot, situation)
        self._conditions = [(situations[-1], pace) for pace in settings.slower_paces] + [
            (each, 1.0) for each in situations
        ]
        self._waveform, self._stride = gait.waveform(simulator.robot), gait.stride_seconds(simulator.robot)
        self._size, self._budget = TERMS * len(simulator.robot.servos), settings.simulated_seconds
        self._direction, self._is_strict, self._most_tilt = 0.0, True, np.inf
        plain = np.zeros((1, self._size))
        twists, (is_safe,) = self._walk(plain, settings.checking_strides)
        twist = twists.mean(axis=1)[0]
        tilt, steady = twists[..., TILT].max(), simulator.robot.settings.max_tilt / 2
        self._most_tilt = np.clip(steady, tilt + settings.rocking / 2, tilt + settings.rocking)
        self._is_strict = bool(is_safe)  # a gait that itself drags the body or stalls need only stay upright
        # A pace at which even the plain gait is unsafe can tell nothing.
        self._checked_paces = [
            pace for pace in settings.checked_paces if self._walk_in(situations[-1], pace, plain)[1].all()
        ]
        self._speed, bearing = math.hypot(*twist[:2]), math.atan2(twist[1], twist[0])
        is_aside = abs(bearing) > settings.forward_cone and self._speed > settings.standstill and not gait.suits
        self._direction = round(bearing * is_aside if direction is None else direction, 4)
        own = np.hypot(*twists[0, :, :2].T)
        self._speeds = np.clip(self._speed, own, (1 + settings.ambition) * own)
        unit = max(self._speed, settings.least_speed)
        units = unit, unit / settings.sideways_weight, settings.turning_unit, settings.load_unit, settings.tilt_unit
        self._weights, self._usual_effort = 1 / np.array(units), twists[0, :, EFFORT]

    def run(self) -> Steering:
        none = np.zeros(self._size)
        centre = self._nudged(none, self._walk(none[None])[0][0], self._settings.nudges[0])
        centre = self._towards(centre, self._aim(1, 0), self._settings.near_enough / 2)
        right, left = [centre], [centre]
        for (
            share,
            turning,
        ) in self._settings.aims:  # the gentle turns matter most, so they have first call on the budget
            for side, sign in ((right, -1), (left, 1)):
                side.append(self._towards(side[-1], self._aim(share, sign * turning), self._settings.near_enough))
        return self._measured(np.array([point.change for point in (*right[:0:-1], *left)]), len(right) - 1)

    def _aim(self, share: float, turning: float) -> Floats:
        return np.column_stack(np.broadcast_arrays(share * self._speeds, 0, turning))

    def _towards(self, point: _Point, aim: Floats, near_enough: float) -> _Point:
        """The first step uses the effects already known."""
        origin = point.change
        for nudge in (None, *self._settings.nudges):
            if self._error(point.twist, aim) < near_enough or (nudge and self._budget <= 0):
                break
            point = self._step(self._nudged(point.change, point.twist, nudge) if nudge else point, aim, origin)
        return point

    def _nudged(self, change: Floats, twist: Floats, nudge: float) -> _Point:
        """An unsafe nudge counts as bringing the robot to a halt."""
        nudges = nudge * np.vstack([-np.eye(self._size), np.eye(self._size)])
        twists, safe = self._walk_in(*self._conditions[-1], np.vstack([change, change + nudges]))
        effects = np.where(safe[1:, None], twists[1:] - twists[0], [-self._speed, 0, 0, 0, 0])
        return _Point(change, twist, effects.reshape(2, self._size, -1), nudge)

    def _step(self, point: _Point, aim: Floats, origin: Floats) -> _Point:
        """The best of several ways and lengths, or the point itself if none is safe and nearer the aim."""
        miss, (down, up) = self._miss(point.twist, aim).mean(axis=0), point.effects * self._weights
        ways = [*_gauss_newton(down, up, miss), *_greedy(down, up, miss)]
        ways = [point.nudge * way for way in ways]
        ways = [way / max(1, np.abs(way).max() / self._settings.longest_step) for way in ways]
        changes = (point.change + [length * way for way in ways for length in (0.4, 0.7, 1.0, 1.5)]).round(3)
        if len(self._conditions) > 1:
            first, safe = self._walk_in(*self._conditions[-1], changes)
            guesses = point.twist + (first - point.twist[-1])[:, None]
            changes = changes[np.argsort(np.where(safe, self._error(guesses, aim), np.inf))[: self._settings.shortlist]]
        twists, safe = self._walk(changes)
        errors = np.where(safe, self._error(twists, aim), np.inf)
        for best in np.argsort(errors)[: self._settings.finalists]:
            if errors[best] < self._error(point.twist, aim) and self._is_safe_from(origin, changes[best]):
                return replace(point, change=changes[best], twist=twists[best])
        return point

    def _is_safe_from(self, origin: Floats, change: Floats) -> bool:
        """For longer, and at further paces. The helm passes between the knots, so halfway must be safe too."""
        changes, situation = np.array([change, (change + origin) / 2]), self._conditions[-1][0]
        return bool(self._walk(changes, self._settings.checking_strides)[1].all()) and all(
            self._walk_in(situation, pace, changes)[1].all() for pace in self._checked_paces
        )

    def _measured(self, changes: Floats, centre: int) -> Steering:
        """Walk every knot for longer, and keep those that turn more than the one before."""
        settings = self._settings
        each = self._walk(changes, settings.checking_strides)[0]
        twists, weights = each[:, len(settings.slower_paces) :, MOTION].mean(axis=1), self._weights[MOTION]
        kept = [centre]
        for sign in (-1, 1):
            last = centre
            for number in range(centre + sign, -1 if sign < 0 else len(changes), sign):
                if sign * (twists[number, 2] - twists[last, 2]) > settings.least_gain:
                    kept.append(last := number)
        kept.sort()
        backwards, safe_backwards = self._walk(changes[kept], sign=-1)
        forwards = twists[kept] * weights
        mirrors = np.sum(backwards[..., MOTION].mean(axis=1) * weights * forwards) < -0.5 * np.sum(forwards**2)
        knots = [
            Knot(forward=forward, left=left, turning=turning, change=change)
            for (forward, left, turning), change in zip(
                twists[kept].round(4).tolist(), changes[kept].tolist(), strict=True
            )
        ]
        reversible = bool(mirrors and safe_backwards.all())
        return Steering(made_for=self._gait.digest, direction=self._direction, reversible=reversible, knots=knots)

    def _error(self, twists: Floats, aim: Floats) -> Floats:
        return np.linalg.norm(self._miss(twists, aim), axis=-1).mean(axis=-1)

    def _miss(self, twists: Floats, aim: Floats) -> Floats:
        too_hard = np.minimum(self._usual_effort - twists[..., EFFORT], 0)
        return np.concatenate([aim - twists[..., MOTION], too_hard], axis=-1) * self._weights

    def _walk(self, changes: Floats, strides: int = 0, sign: int = 1) -> tuple[Floats, Flags]:
        """Each change's twist in each condition, and whether it is safe in all."""
        walks = (self._walk_in(situation, sign * pace, changes, strides) for situation, pace in self._conditions)
        twists, safe = (np.stack(parts, axis=1) for parts in zip(*walks, strict=True))
        return twists, np.logical_and.reduce(safe, axis=1)

    def _walk_in(self, situation: Situation, pace: float, changes: Floats, strides: int = 0) -> tuple[Floats, Flags]:
        robot, skipped, stride = self._simulator.robot, self._settings.start_strides, self._stride / abs(pace)
        times = pace * tick_ends(robot, (skipped + (strides or self._settings.strides)) * stride + robot.period / 2)
        goals = limited(robot, self._waveform(times) + offsets(changes[:, None], times / self._stride), abs(pace))
        twists, safe = [], []
        self._budget -= goals[..., 0].size * robot.period
        for first in range(0, len(goals), MAX_CHUNK):
            walks = self._simulator.play(goals[first : first + MAX_CHUNK], situation)
            velocity, turning = walks.stride_means(stride, skipped)
            velocity = velocity * np.exp(-1j * self._direction)
            motion, measures = np.column_stack([velocity.real, velocity.imag, turning]) / abs(pace), walks.measures
            twists.append(np.nan_to_num(np.column_stack([motion, measures.load, measures.tilt])))
            is_gentle = (measures.feasible & ~(walks.stalls & self._settings.minds_stalls)) | (not self._is_strict)
            safe.append(measures.upright & (walks.tilt <= self._most_tilt) & is_gentle)
        return np.concatenate(twists), np.concatenate(safe)


def _gauss_newton(down: Floats, up: Floats, miss: Floats) -> Iterator[Floats]:
    """In nudges. A term is trusted less if its two nudges are not opposite, as when either lifts a foot off."""
    slopes, bends = (up - down) / 2, np.linalg.norm(up + down, axis=1) / 2
    trusted = slopes / (bends + np.median(bends) + 1e-6)[:, None] ** 2
    normal = trusted.T @ slopes
    for damping in (0.003, 0.05):
        yield trusted @ np.linalg.solve(normal + (damping * np.trace(normal) + 1e-9) * np.eye(len(miss)), miss)


def _greedy(down: Floats, up: Floats, miss: Floats) -> Iterator[Floats]:
    """The nudges that help most, added one by one. This also finds effects that have no slope."""
    effects, way = np.stack([down, up]), np.zeros(len(up))
    for count in range(1, min(len(way), 8) + 1):
        left = np.where(way == 0, np.linalg.norm(miss - effects, axis=-1), np.inf)
        side, term = np.unravel_index(left.argmin(), left.shape)
        way[term], miss = 2 * side - 1, miss - effects[side, term]
        if count in (3, 8):
            yield way.copy()
