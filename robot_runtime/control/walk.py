"""The record of one walk, and the measures taken from it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.units import Floats
from robot_runtime.control.records import Event, Senses, Tick
from robot_runtime.gaits.gait import Gait
from robot_runtime.pose.source import Pose
from robot_runtime.repertoire.outcomes import Felt


@dataclass(frozen=True, repr=False)
class Walk:
    """`damage` is what had been applied on purpose by the end. It is for pictures; no method may read it."""

    gait: Gait
    lead_in: list[Tick]
    ticks: list[Tick]
    end: Senses
    period: float
    damage: tuple[Damage, ...] = ()
    stopped_by: Event | None = None
    by_hand: bool = False

    def measured_by_hand(self, end: Pose) -> "Walk":
        """Only where it started and ended is known."""
        first, *rest = self.ticks
        ticks = [first, *(replace(tick, senses=replace(tick.senses, pose=None)) for tick in rest)]
        return replace(self, ticks=ticks, end=replace(self.end, pose=end), by_hand=True)

    @cached_property
    def senses(self) -> list[Senses]:
        return [*(tick.senses for tick in self.ticks), self.end]

    @property
    def seconds(self) -> float:
        return len(self.ticks) * self.period

    @property
    def events(self) -> list[Event]:
        """Timed from the start of the walk. Those of the lead-in, while standing up, are at 0."""
        events = [
            event for senses in (*(tick.senses for tick in self.lead_in), *self.senses) for event in senses.events
        ]
        return [replace(event, t=round(max(0.0, event.t - self.senses[0].t), 6)) for event in events]

    @property
    def path(self) -> Floats:
        """Metres forward and left of the start at each tick, NaN where the pose is unknown."""
        start = self.senses[0].pose
        return np.array([s.pose.travel_since(start) if start and s.pose else [np.nan] * 2 for s in self.senses])

    @property
    def speed(self) -> float | None:
        """Metres per second along the starting heading, or None if that was not measured."""
        start, end = self.senses[0].pose, self.end.pose
        return float(end.travel_since(start)[0]) / self.seconds if start and end and self.ticks else None

    @property
    def void(self) -> str | None:
        """Why this walk says nothing about its gait, if so: it was not tracked, or a servo failed on the way."""
        if not self.by_hand and any(senses.pose is None for senses in self.senses):
            return "tracking was lost"
        events = (event for senses in self.senses[1:] for event in senses.events)
        return next((event.message for event in events if event.fault and event.kind not in ("fall", "stall")), None)

    @property
    def felt(self) -> Felt | None:
        moves = [*(tick for tick in self.lead_in if tick.phase == "fade"), *self.ticks]
        senses = [*(tick.senses for tick in moves), self.end]
        poses = [each.pose for each in senses if each.pose]
        angles = np.array([each.reading.position for each in senses[1:]])
        tracked = Pose.stack(poses) if len(poses) == len(senses) else None
        return Felt(np.array([tick.goals for tick in moves]), angles, tracked) if moves else None

    @property
    def tracking_rms(self) -> float | None:
        """Each end-of-tick reading against that tick's reference, over the servos that answered."""
        errors = np.array(
            [after.reading.position - tick.reference for tick, after in zip(self.ticks, self.senses[1:], strict=True)]
        )
        errors = errors[~np.isnan(errors)]
        return float(np.sqrt(np.mean(errors**2))) if errors.size else None

    def summary(self) -> dict[str, Any]:
        return {
            "ticks": len(self.ticks),
            "missed_ticks": sum(tick.missed for tick in self.ticks),
            "lateness_p99_ms": float(np.percentile([senses.lateness for senses in self.senses], 99)) * 1000,
            "seconds": self.seconds,
            "speed": self.speed,
            "tracking_rms": self.tracking_rms,
            "events": [vars(event) for event in self.events],
            "stopped_by": self.stopped_by.message if self.stopped_by else None,
        }

    def __repr__(self) -> str:
        return f"<Walk of {self.seconds:g} s{'' if self.speed is None else f' at {self.speed:.3f} m/s'}>"
