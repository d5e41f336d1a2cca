"""The control loop: the same tick on every back end."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from firmware_bridge.backend import Backend, Reading
from firmware_bridge.units import Flags, Floats
from robot_runtime.control.clock import Clock
from robot_runtime.control.records import Event, Senses, Tick
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import Controller
from robot_runtime.pose.source import PoseSource
from robot_runtime.safety.detection import Detector
from robot_runtime.safety.easing import Easing
from robot_runtime.safety.health import Health
from robot_runtime.safety.limits import Limits

NO_IMC = Controller()


class ControlLoop:
    """Torque is on from the first tick until `release`."""

    def __init__(
        self, robot: Robot, backend: Backend, clock: Clock, pose_source: PoseSource | None, absent: Flags
    ) -> None:
        self.limits, self.health, self.easing = Limits(robot, robot.stand), Health(robot, absent), Easing(robot)
        self.detector = Detector(robot)
        self.listeners: list[Callable[[Tick], None]] = [self.detector.note]
        self._robot, self._backend, self._clock, self._pose_source = robot, backend, clock, pose_source
        self._period = robot.period
        self._epoch = self._due = clock.now()
        self._senses: Senses | None = None
        self._share = np.zeros(len(robot.servos))
        self.powered = False

    def tick(self, reference: Floats, phase: str, imc: Controller = NO_IMC) -> Tick:
        """Read, correct, limit, write, log."""
        senses = self.sense()
        self._supply_power(senses.reading)
        goals = self.limits(imc.correct(reference, senses.reading, self.limits.goals))
        self._backend.write(goals, self._period)
        return self._finish(senses, phase, reference, goals)

    def watch(self, phase: str) -> Tick:
        """A tick that only reads, while torque is off."""
        self.resume()
        senses = self.sense()
        resting = np.where(senses.reading.answered, senses.reading.position, self.limits.goals)
        return self._finish(senses, phase, resting, resting)

    def sense(self) -> Senses:
        """Wait for the next tick and read the robot. Asking again before that tick's write costs nothing."""
        if self._senses is None:
            self._clock.sleep_until(self._due)
            lateness, t = self._clock.now() - self._due, self._due - self._epoch
            pose = self._pose_source.pose() if self._pose_source else None
            reading = self._backend.read()
            events = *self.health.check(t, reading, pose, self._share > 0), *self.easing.check(t, reading)
            senses = Senses(t, lateness, reading, pose, events)
            alarms = self.detector.check(senses)
            self._senses = replace(senses, events=(*events, *alarms)) if alarms else senses
        return self._senses

    @property
    def halt(self) -> Event | None:
        """Why the robot must not walk, whatever the user has chosen to do about faults."""
        return self.health.halt or self.easing.halt

    def resume(self) -> None:
        """Carry on after a pause in which no tick was owed. What was read before the pause is not trusted."""
        if self._clock.now() - self._due > self._period / 2:
            self._due = self._clock.now()
            self.drop_senses()

    def release(self) -> Flags:
        """Turn all torque off. Returns the servos that were not seen to obey."""
        self._share, self.powered = np.zeros_like(self._share), False
        unconfirmed = self._backend.power(self._share)
        self.drop_senses()
        return unconfirmed

    def drop_senses(self) -> None:
        """No goals will follow this reading, but its events must still be heard."""
        senses, self._senses = self._senses, None
        if senses and senses.events:
            self._tell(Tick(senses, "halt", self.limits.goals, self.limits.goals, 0))

    def _tell(self, tick: Tick) -> None:
        for listener in self.listeners:
            listener(tick)

    def _finish(self, senses: Senses, phase: str, reference: Floats, goals: Floats) -> Tick:
        tick = Tick(senses, phase, reference, goals, self._schedule_next())
        self._backend.advance(self._period)
        self._tell(tick)
        return tick

    def _supply_power(self, reading: Reading) -> None:
        """Whenever a joint's torque comes on, at the start or after a reboot, it starts from where it is."""
        share = np.where(self.health.benched, 0.0, self._robot.torque_cap)
        starting = (share > 0) & reading.answered & ~reading.powered & (reading.faults == 0)
        if starting.any() or (share != self._share).any():
            self.limits.restart(starting, reading.position)
            was_limp, self._share, self.powered = not self.powered, share, True
            self._backend.power(share)
            # Each setting is read back, which on a real bus takes most of a tick. The grid starts once that is done.
            self._due = self._clock.now() if was_limp else self._due

    def _schedule_next(self) -> int:
        """Deadlines stay on one grid. Those already past are skipped, not rushed, and their count returned."""
        missed = int((self._clock.now() - self._due) / self._period)
        self._due += (missed + 1) * self._period
        self._senses = None
        return missed
