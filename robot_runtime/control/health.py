"""Turns readings into events, each reported once."""

import numpy as np

from firmware_bridge.backend import Reading
from robot_runtime.control.records import Event
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose

LOST_AFTER_TICKS = 3


class Health:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._silent_ticks = np.zeros(len(robot.servos), int)
        self.fallen = False

    def check(self, t: float, reading: Reading, pose: Pose | None) -> tuple[Event, ...]:
        events = []
        joints = self._robot.joints
        for joint in np.flatnonzero(reading.answered & (self._silent_ticks >= LOST_AFTER_TICKS)):
            events.append(Event(t, "servo_back", joints[joint], f"{joints[joint]} answers again", fault=False))
        self._silent_ticks = np.where(reading.answered, 0, self._silent_ticks + 1)
        for joint in np.flatnonzero(self._silent_ticks == LOST_AFTER_TICKS):
            events.append(Event(t, "servo_lost", joints[joint], f"{joints[joint]} has stopped answering"))
        if pose:
            was_fallen, self.fallen = self.fallen, bool(pose.tilts_past(self._robot.settings.max_tilt))
            if self.fallen and not was_fallen:
                events.append(Event(t, "fall", None, "the robot has fallen over"))
        return tuple(events)
