"""Watches the servos and the body, and reports each trouble once, in words."""

import numpy as np

from firmware_bridge.backend import LOST_AFTER_TICKS, Reading
from firmware_bridge.servos.faults import Fault
from firmware_bridge.units import Flags, Indices
from robot_runtime.core.events import Event, EventKind
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose

STALL_SECONDS = 1.0
POWER_TRIES = 4


class Health:
    """`benched` joints are to be left limp. `halt` is set while the robot must not walk."""

    def __init__(self, robot: Robot, absent: Flags) -> None:
        self._robot, self._absent = robot, absent
        self._silent, self._stalled, self._unpowered, self._faults = np.zeros((4, len(absent)), int)
        self._was_driven = np.zeros(len(absent), bool)
        self.benched = absent.copy()
        self.halt: Event | None = None
        self.fallen = False

    @property
    def lost(self) -> Flags:
        return self._silent >= LOST_AFTER_TICKS

    @property
    def missing(self) -> Flags:
        return self.lost | self._absent

    def check(self, t: float, reading: Reading, pose: Pose | None, wanted_on: Flags) -> list[Event]:
        events = [*self._check_answers(t, reading), *self._check_faults(t, reading)]
        events += self._check_torque(t, reading, wanted_on & ~self.benched)
        if pose and not self._robot.mounted:
            was_fallen, self.fallen = self.fallen, bool(pose.tilt > self._robot.settings.max_tilt)
            if self.fallen and not was_fallen:
                events.append(Event(t, EventKind.FALL, None, "the robot has fallen over"))
        return events

    def forgive(self) -> None:
        """Give benched joints another chance, at the start of a new walk or trial."""
        self.benched = self._absent.copy()

    def _check_answers(self, t: float, reading: Reading) -> list[Event]:
        was_lost = self.lost
        self._silent = _streak(self._silent, ~reading.answered & ~self._absent)
        if self.missing.all():
            already, self.halt = (
                self.halt,
                self.halt or Event(t, EventKind.BUS_LOST, None, "no servo answers: the bus is lost"),
            )
            return [] if already else [self.halt]
        self.halt = None
        back = self._each(t, was_lost & ~self.lost, EventKind.SERVO_BACK, "answers again", fault=False)
        return back + self._each(t, self.lost & ~was_lost, EventKind.SERVO_LOST, "has stopped answering")

    def _check_faults(self, t: float, reading: Reading) -> list[Event]:
        new, self._faults = reading.faults & ~self._faults, reading.faults
        return [
            event
            for fault in (Fault if new.any() else ())
            for event in self._each(t, new & fault > 0, EventKind[str(fault.name)], f"reports {fault.words[0]}")
        ]

    def _check_torque(self, t: float, reading: Reading, wanted_on: Flags) -> list[Event]:
        off = wanted_on & reading.answered & ~reading.powered & (reading.faults == 0)
        restarted, self._was_driven = off & self._was_driven, wanted_on & reading.powered
        self._stalled = _streak(
            self._stalled, wanted_on & self._robot.motors.is_straining(reading.torque, reading.velocity)
        )
        self._unpowered = _streak(self._unpowered, off)
        stalled, refusing = self._stalled > self._robot.ticks(STALL_SECONDS), self._unpowered > POWER_TRIES
        self.benched |= stalled | refusing
        return [
            *self._each(t, restarted, EventKind.SERVO_RESTARTED, "lost its torque, as after a dip in the supply"),
            *self._each(t, stalled, EventKind.STALL, "has stalled, and is released"),
            *self._each(t, refusing, EventKind.NO_TORQUE, "does not turn its torque on"),
        ]

    def _each(self, t: float, joints: Flags, kind: EventKind, what: str, fault: bool = True) -> list[Event]:
        names = (self._robot.servos[joint].joint for joint in joints.nonzero()[0])
        return [Event(t, kind, name, f"{name} {what}", fault) for name in names]


def _streak(counts: Indices, holds: Flags) -> Indices:
    return (counts + 1) * holds
