"""Shrinks the gait as servos heat up or the battery sags, and stops it before the servos' own shutdown."""

import numpy as np

from firmware_bridge.backend import Reading
from robot_runtime.core.events import Event, EventKind
from robot_runtime.description.robot import Robot

DERATE_DEGREES, STOP_DEGREES = 15.0, 5.0  # below a servo's own limit
STOP_VOLTAGE = 0.85  # of the rated voltage, which for a lithium pack is nearly flat
DERATE_VOLTAGE = 1.06  # of the voltage at which to stop
SMALLEST = 0.5
SMOOTHING_SECONDS = 0.5  # a battery dips at every stride


class Derating:
    """`size` is the share of the gait to walk. `halt` is set at a limit, and stays until things are well again."""

    def __init__(self, robot: Robot) -> None:
        models = [servo.model for servo in robot.servos]
        self._joints = robot.joints
        self._hottest_allowed = np.array([model.max_temperature for model in models]) - STOP_DEGREES
        lowest = [robot.settings.min_voltage or max(m.min_voltage, STOP_VOLTAGE * m.voltage) for m in models]
        self._lowest_allowed = np.array(lowest)
        self._weight = min(1.0, robot.period / SMOOTHING_SECONDS)
        self._sag: float | None = None
        self._levels = {"heat": 0, "battery": 0}
        self._halts: dict[str, Event] = {}
        self.size = 1.0

    @property
    def halt(self) -> Event | None:
        return next(iter(self._halts.values()), None)

    @property
    def hot(self) -> bool:
        return self._levels["heat"] > 0

    def check(self, t: float, reading: Reading) -> list[Event]:
        answered = reading.answered
        if not answered.any():
            return []
        # Strain runs from 0, where derating begins, to 1, where the walk stops.
        heats = 1 - (self._hottest_allowed - reading.temperature) / (DERATE_DEGREES - STOP_DEGREES)
        hottest = int(np.argmax(np.where(answered, heats, -np.inf)))
        sags = 1 - (reading.voltage / self._lowest_allowed - 1) / (DERATE_VOLTAGE - 1)
        weakest = int(np.argmax(np.where(answered, sags, -np.inf)))
        self._sag = sags[weakest] if self._sag is None else self._sag + self._weight * (sags[weakest] - self._sag)
        self.size = 1 - (1 - SMALLEST) * min(max(heats[hottest], self._sag, 0), 1)

        name, degrees, volts = self._joints[hottest], reading.temperature[hottest], reading.voltage[weakest]
        events = []
        if level := self._rises("heat", heats[hottest]):
            kind, advice = [(EventKind.HOT, "so the gait is made smaller"), (EventKind.OVERHEAT, "and must cool")][
                level - 1
            ]
            events.append(
                self._event("heat", Event(t, kind, name, f"{name} is at {degrees:.0f} °C, {advice}", level > 1))
            )
        if level := self._rises("battery", self._sag):
            kind, advice = [
                (EventKind.BATTERY_LOW, "so the gait is made smaller"),
                (EventKind.BATTERY_FLAT, "and must be charged"),
            ][level - 1]
            message = f"the supply is down to {volts:.1f} V, {advice}"
            events.append(self._event("battery", Event(t, kind, None, message, level > 1)))
        return events

    def _rises(self, cause: str, strain: float) -> int:
        """The new level if it has just gone up: 1 to derate, 2 to stop. It falls only once well clear."""
        level = 2 if strain >= 1 else 1 if strain > 0 else 0
        if strain < -0.2:
            self._levels[cause] = 0
            self._halts.pop(cause, None)
        if level <= self._levels[cause]:
            return 0
        self._levels[cause] = level
        return level

    def _event(self, cause: str, event: Event) -> Event:
        if event.fault:
            self._halts[cause] = event
        return event
