"""What one robot did in one walk: its ticks, its events and its trajectory."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.units import Floats
from robot_runtime.core.estimator import Estimate
from robot_runtime.core.events import Event, EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.tick import Tick
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.pose.source import Pose


@dataclass(frozen=True, repr=False)
class Walk:
    """`gait` is the last one walked, with whatever the walk taught its steering. A user's own policy has none.

    `damage` is what had been applied on purpose by the end. It is for people; no method may read it.
    `policies` has the time at which each policy took over, and its name.
    `reached` says whether the robot got to all of its places, if it was sent to any.
    """

    robot: Robot
    gait: Gait | None
    lead_in: list[Tick]
    ticks: list[Tick]
    end: Observation
    damage: tuple[Damage, ...] = ()
    stopped_by: Event | None = None
    policies: tuple[tuple[float, str], ...] = ()
    reached: bool | None = None
    by_hand: bool = False

    def measured_by_hand(self, end: Pose) -> "Walk":
        """Only where it started and ended is known."""
        first, *rest = self.ticks
        ticks = [first, *(replace(tick, observation=replace(tick.observation, estimate=Estimate())) for tick in rest)]
        return replace(self, ticks=ticks, end=replace(self.end, estimate=Estimate(end)), by_hand=True)

    @cached_property
    def observations(self) -> list[Observation]:
        return [*(tick.observation for tick in self.ticks), self.end]

    @cached_property
    def trajectory(self) -> Trajectory:
        """For people. In simulation it is the truth."""
        return Trajectory.witnessed(self.robot, self.ticks, self.end)

    @cached_property
    def observed(self) -> Trajectory:
        """For methods: only what the robot sensed."""
        return Trajectory.observed(self.robot, self.ticks, self.end)

    @property
    def evidence(self) -> Trajectory | None:
        """What a diagnosis can replay: all that was sensed since the robot stood still."""
        ticks = [*(tick for tick in self.lead_in if tick.phase == "fade"), *self.ticks]
        evidence = Trajectory.observed(self.robot, ticks, self.end)
        return (
            None if not ticks else replace(evidence, poses=Pose.unknown(len(ticks) + 1)) if self.by_hand else evidence
        )

    @property
    def seconds(self) -> float:
        return len(self.ticks) * self.robot.period

    @property
    def events(self) -> list[Event]:
        """Timed from the start of the walk. Those of the lead-in, while standing up, are at 0."""
        observations = (*(tick.observation for tick in self.lead_in), *self.observations)
        events = (event for observation in observations for event in observation.events)
        return [replace(event, t=round(max(0.0, event.t - self.observations[0].t), 6)) for event in events]

    @property
    def path(self) -> Floats:
        """Metres forward and left of the start at each tick, NaN where the pose is unknown."""
        return np.column_stack([self.trajectory.path.real, self.trajectory.path.imag])

    @property
    def speed(self) -> float | None:
        """Metres per second along the starting heading, or None if that was not measured."""
        return _known(self.trajectory.path[-1].real / self.seconds) if self.ticks else None

    @property
    def turned(self) -> float | None:
        """Radians to the left, or None if that was not measured."""
        return _known(self.trajectory.headings[-1])

    @property
    def velocity(self) -> list[float] | None:
        """The mean, in the body's frame: m/s forward, m/s left and rad/s."""
        velocity, turning = (values[np.isfinite(values)] for values in self.trajectory.velocities)
        return [float(values.mean()) for values in (velocity.real, velocity.imag, turning)] if len(turning) else None

    @property
    def load(self) -> float | None:
        """The RMS torque of the hardest-worked healthy servo, as a share of its stall torque."""
        harmed = [damage.joints(self.robot.servos) for damage in self.damage if damage.target != "all"]
        return _known(np.fmax.reduce(np.where(np.any(harmed, axis=0), np.nan, self.trajectory.loads)))

    @property
    def fell(self) -> bool | None:
        tilt = _known(self.trajectory.tilt)
        return None if tilt is None or self.by_hand else tilt > self.robot.settings.max_tilt

    @property
    def void(self) -> str | None:
        """Why this walk says nothing about its gait, if so: it was not tracked, or a servo failed on the way."""
        if not self.by_hand and any(observation.pose is None for observation in self.observations):
            return "tracking was lost"
        events = (event for observation in self.observations[1:] for event in observation.events)
        its_own_doing = EventKind.FALL, EventKind.STALL
        return next((event.message for event in events if event.fault and event.kind not in its_own_doing), None)

    @property
    def tracking_rms(self) -> float | None:
        """Each end-of-tick reading against that tick's reference, over the servos that answered."""
        errors = np.ravel(self.observed.angles) - np.ravel([tick.reference for tick in self.ticks])
        errors = errors[~np.isnan(errors)]
        return float(np.sqrt(np.mean(errors**2))) if errors.size else None

    def summary(self) -> dict[str, Any]:
        return {
            "ticks": len(self.ticks),
            "missed_ticks": sum(tick.missed for tick in self.ticks),
            "lateness_p99_ms": float(np.percentile([each.lateness for each in self.observations], 99)) * 1000,
            "seconds": self.seconds,
            "speed": self.speed,
            "position": _pair(self.trajectory.path[-1]),
            "turned": self.turned,
            "load": self.load,
            "fell": self.fell,
            "tracking_rms": self.tracking_rms,
            "events": [vars(event) for event in self.events],
            "stopped_by": self.stopped_by.message if self.stopped_by else None,
        }

    def driving_summary(self) -> dict[str, Any]:
        """`summary`, and how the robot got where it did."""
        robot, count = self.robot, len(self.ticks)
        each_second = np.unique([*np.round(np.arange(0, self.seconds) / robot.period).astype(int), count])
        rows = np.column_stack([np.arange(count + 1) * robot.period, self.path, self.trajectory.headings])[each_second]
        return self.summary() | {
            "velocity": self.velocity,
            "path": rows[np.isfinite(rows).all(axis=1)].round(4).tolist(),
            "odometry": _pair(self.observed.path[-1]),
            "reached": self.reached,
            "policies": [list(change) for change in self.policies],
        }

    def __str__(self) -> str:
        return f"{self.seconds:g} s{'' if self.speed is None else f' at {describe(self.speed, self.turned)}'}"

    def __repr__(self) -> str:
        return f"<Walk of {self}>"


def describe(speed: float, turned: float | None) -> str:
    degrees = round(np.degrees(turned or 0))
    turn = f"{abs(degrees)}° {'left' if degrees > 0 else 'right'}" if degrees else "0°"
    return f"{speed:.3f} m/s{'' if turned is None else f', turning {turn}'}"


def _known(number: Any) -> float | None:
    return float(number) if np.isfinite(number) else None


def _pair(place: complex) -> list[float] | None:
    return [float(place.real), float(place.imag)] if np.isfinite(place) else None
