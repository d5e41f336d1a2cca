"""The one record of a walk, on any back end, and the one piece of code that scores it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from firmware_bridge.units import Flags, Floats
from robot_runtime.core.observation import Observation
from robot_runtime.core.tick import Tick
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose

SWAY_SECONDS = 4.0  # over which a heading is averaged: a stride at the slowest useful pace
NEAR_STALL_SECONDS = 0.75


@dataclass(frozen=True)
class Measures:
    """The scores of trajectories, with one entry for each. A number that was not measured is NaN, and a flag false.

    `end` is where the body, or a mounted robot's tip, finishes: metres forward plus i times metres left.
    A steady gait walks an arc, which `velocity` (complex too, at the start) and `turning` (rad/s) describe.
    `contact` is the share of the time that each foot spends on the ground.
    `load` is the RMS torque of the hardest-worked servo, as a share of its stall torque.
    `tilt` is the furthest that the body tilted.
    A `steady` walk never tilts half as far as a fall. A `feasible` one stays upright, does not strike the robot
    itself, and drags its body only if its file allows that.
    """

    end: np.ndarray
    turn: Floats
    velocity: np.ndarray
    turning: Floats
    contact: Floats
    load: Floats
    tilt: Floats
    upright: Flags
    steady: Flags
    feasible: Flags

    @classmethod
    def failed(cls, robot: Robot, count: int) -> Self:
        """Of gaits that went nowhere, because they were refused or had to be stopped."""
        nowhere, unknown, no = np.zeros(count, complex), np.full(count, np.nan), np.zeros(count, bool)
        contact = np.full((count, len(robot.legs)), np.nan)
        return cls(nowhere, nowhere.real, nowhere, nowhere.real, contact, unknown, unknown, no, no, no)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, rows: Any) -> "Measures":
        return Measures(*(np.asarray(values)[rows] for values in vars(self).values()))

    def __len__(self) -> int:
        return len(self.end)


@dataclass(frozen=True, repr=False)
class Trajectory:
    """Arrays have any batch axes, and then one of ticks. What was not measured is NaN.

    `angles` and `torques` are those at the end of each tick. `poses` has one more entry, for the start.
    `contacts` are as in `GroundTruth`.
    """

    robot: Robot
    goals: Floats
    angles: Floats
    torques: Floats
    poses: Pose
    contacts: Floats

    @classmethod
    def observed(cls, robot: Robot, ticks: Sequence[Tick], end: Observation) -> Self:
        """As the robot's own sensors had it."""
        observations = [*(tick.observation for tick in ticks), end]
        batch = end.reading.position.shape[:-1]

        def over_time(rows: list[Floats]) -> Floats:
            return np.stack(rows, axis=-2) if rows else np.zeros((*batch, 0, len(robot.servos)))

        return cls(
            robot,
            over_time([tick.goals for tick in ticks]),
            over_time([observation.reading.position for observation in observations[1:]]),
            over_time([observation.reading.torque for observation in observations[1:]]),
            Pose.stack([observation.pose or Pose.unknown(*batch) for observation in observations]),
            np.full((*batch, len(ticks), len(robot.legs) + 2), np.nan),
        )

    @classmethod
    def witnessed(cls, robot: Robot, ticks: Sequence[Tick], end: Observation) -> Self:
        """With a simulator's true poses and contacts, if there are any."""
        observed, truths = cls.observed(robot, ticks, end), [tick.truth for tick in ticks if tick.truth]
        if not truths:
            return observed
        poses = Pose.stack([truths[0].start, *(truth.end for truth in truths)])
        return replace(observed, poses=poses, contacts=np.stack([truth.contacts for truth in truths], axis=-2))

    def __len__(self) -> int:
        return self.goals.shape[-2]

    def after(self, ticks: int) -> "Trajectory":
        return self._part(np.s_[..., ticks:, :], np.s_[..., ticks:, :])

    def until(self, ticks: int) -> "Trajectory":
        return self._part(np.s_[..., :ticks, :], np.s_[..., : ticks + 1, :])

    def row(self, number: int) -> "Trajectory":
        """One robot of a batch."""
        return self._part(number, number)

    def _part(self, ticks: Any, poses: Any) -> "Trajectory":
        arrays = self.goals[ticks], self.angles[ticks], self.torques[ticks], self.poses[poses], self.contacts[ticks]
        return Trajectory(self.robot, *arrays)

    @property
    def seconds(self) -> float:
        return len(self) * self.robot.period

    @cached_property
    def path(self) -> np.ndarray:
        """Metres forward of the start, plus i times metres left of it."""
        places = self.poses.place
        return (places - places[..., :1]) * np.exp(-1j * self.poses.heading[..., :1])

    @cached_property
    def headings(self) -> Floats:
        """Radians turned left since the start. Whole turns count."""
        headings = self.poses.heading - self.poses.heading[..., :1]
        known = np.isfinite(headings).reshape(-1, len(self) + 1).all(axis=0)
        headings[..., known] = np.unwrap(headings[..., known])
        return headings

    @property
    def velocities(self) -> tuple[np.ndarray, Floats]:
        """For each tick: m/s forward plus i times m/s left in the body's frame, and rad/s.

        A body may swing far to each side in every stride, so both go by its mean heading.
        """
        half = self.robot.ticks(SWAY_SECONDS / 2)
        padding = [(0, 0)] * (self.headings.ndim - 1) + [(half, half)]
        padded = np.pad(self.headings, padding, "reflect", reflect_type="odd")
        windows = sliding_window_view(padded, 2 * half + 1, axis=-1)
        means = np.nansum(windows, axis=-1) / np.maximum(np.isfinite(windows).sum(axis=-1), 1)
        midway = (means[..., 1:] + means[..., :-1]) / 2
        return np.diff(self.path) * np.exp(-1j * midway) / self.robot.period, np.diff(means) / self.robot.period

    def stride_means(self, stride: float, skipped: float) -> tuple[np.ndarray, Floats]:
        """The velocity in the frame of the body's mean heading, and the rate of turn.

        They are over whole strides, after the first `skipped` ones, so that neither the start nor the sway counts.
        """
        start, period = min(skipped * stride, self.seconds / 2), self.robot.period
        length = stride * int((self.seconds - start) / stride + 1e-6) or self.seconds - start
        # The share of each tick that lies in those strides.
        edges = np.arange(len(self) + 1) * period
        weights = np.diff(np.clip(edges, start, start + length)) / length
        turning = np.diff(self.headings) @ weights / period
        middle = (self.headings[..., 1:] + self.headings[..., :-1]) / 2 @ weights
        means = middle[..., None] + turning[..., None] * (edges[1:] - period / 2 - start - length / 2)
        return (np.diff(self.path) * np.exp(-1j * means)) @ weights / period, turning

    @property
    def loads(self) -> Floats:
        """Each servo's RMS torque, as a share of its stall torque."""
        known = np.isfinite(self.torques)
        squares = np.square(np.where(known, self.torques, 0)).sum(axis=-2) / np.maximum(known.sum(axis=-2), 1)
        return np.where(known.any(axis=-2), np.sqrt(squares) / self.robot.stall_torque, np.nan)

    @property
    def stalls(self) -> Flags:
        """Whether a servo strained for nearly long enough to be released."""
        speeds = np.diff(self.angles, axis=-2, prepend=np.nan) / self.robot.period
        ticks = min(self.robot.ticks(NEAR_STALL_SECONDS), len(self))
        spells = sliding_window_view(self.robot.motors.is_straining(self.torques, speeds), ticks, axis=-2)
        return np.any(np.all(spells, axis=-1), axis=(-2, -1))

    @cached_property
    def tilt(self) -> Floats:
        """The furthest that the body was seen to tilt."""
        return np.zeros(self.goals.shape[:-2]) if self.robot.mounted else np.fmax.reduce(self.poses.tilt, axis=-1)

    @cached_property
    def measures(self) -> Measures:
        settings = self.robot.settings
        end = (self.poses.place if self.robot.mounted else self.path)[..., -1]
        collisions = self.contacts[..., -1 if settings.body_may_touch_ground else -2 :]
        upright = self.tilt <= settings.max_tilt
        return Measures(
            end,
            self.headings[..., -1],
            *self._arc(),
            contact=self.contacts[..., :-2].mean(axis=-2),
            load=np.fmax.reduce(self.loads, axis=-1),
            tilt=self.tilt,
            upright=upright,
            steady=self.tilt <= settings.max_tilt / 2,
            feasible=upright & (collisions == 0).all(axis=(-2, -1)) & np.isfinite(end),
        )

    def _arc(self) -> tuple[np.ndarray, Floats]:
        """The starting velocity and the rate of turn of the arc that fits best."""
        known = np.flatnonzero(np.isfinite(self.headings).reshape(-1, len(self) + 1).all(axis=0))
        if len(known) < 2:
            return np.full(self.tilt.shape, np.nan + 0j), np.full(self.tilt.shape, np.nan)
        times = known * self.robot.period
        centred = times - times.mean()
        turning = self.headings[..., known] @ centred / (centred @ centred)
        straightened = np.diff(self.path[..., known]) * np.exp(-0.5j * turning[..., None] * (times[1:] + times[:-1]))
        return straightened.sum(axis=-1) / (times[-1] - times[0]), turning
