"""One robot's loop: the step, kept to a clock, with its health checked and its torque managed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from firmware_bridge.backend import Backend, Reading
from firmware_bridge.units import Flags, Floats
from robot_runtime.control.clock import Clock
from robot_runtime.core.events import Event, EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.policy import FixedAngles, Policy
from robot_runtime.core.step import Stepper
from robot_runtime.core.tick import Tick, Witness
from robot_runtime.core.twist import STILL, Twist
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import NO_IMC, Controller
from robot_runtime.pose.source import PoseSource
from robot_runtime.safety.derating import Derating
from robot_runtime.safety.detection import Detector
from robot_runtime.safety.health import Health


class ControlLoop:
    """Torque is on from the first step until `release`."""

    def __init__(
        self,
        robot: Robot,
        backend: Backend,
        clock: Clock,
        pose_source: PoseSource | None,
        absent: Flags,
        witness: Witness | None = None,
    ) -> None:
        self._stepper = Stepper(robot, backend, pose_source, witness)
        self.limits, self.estimator = self._stepper.limits, self._stepper.estimator
        self.health, self.derating, self.detector = Health(robot, absent), Derating(robot), Detector(robot)
        self.listeners: list[Callable[[Tick], None]] = [self.detector.note]
        self._robot, self._backend, self._clock, self._period = robot, backend, clock, robot.period
        self._epoch = self._due = clock.now()
        self._observation: Observation | None = None
        self._news: list[Event] = []
        self._share = np.zeros(len(robot.servos))
        self.powered = False

    def step(self, policy: Policy, command: Twist, phase: str, imc: Controller = NO_IMC) -> Tick:
        observation = self.observe()
        self._supply_power(observation.reading)
        return self._finish(self._stepper.act(observation, policy, command, imc, phase))

    def tick(self, angles: Floats, phase: str) -> Tick:
        """A step towards these angles."""
        return self.step(FixedAngles(angles), STILL, phase)

    def watch(self, phase: str) -> Tick:
        """A tick that only reads, while torque is off."""
        self.resume()
        observation = self.observe()
        resting = np.where(observation.reading.answered, observation.reading.position, self.limits.goals)
        return self._finish(Tick(observation, phase, resting, resting))

    def observe(self) -> Observation:
        """Wait for the next tick and read the robot. Asking again before that tick's write costs nothing."""
        if self._observation is None:
            self._clock.sleep_until(self._due)
            observation = self._stepper.observe(self._due - self._epoch, self._clock.now() - self._due)
            t, reading = observation.t, observation.reading
            events = *self.health.check(t, reading, observation.pose, self._share > 0), *self.derating.check(t, reading)
            events += tuple(self.detector.check(replace(observation, events=events)))
            self._observation, self._news = replace(observation, events=(*self._news, *events)), []
        return self._observation

    def announce(self, kind: EventKind, message: str, fault: bool = False) -> None:
        """Add an event to the next observation, so that logs and listeners have it too."""
        self._news.append(Event(self._due - self._epoch, kind, None, message, fault))

    @property
    def halt(self) -> Event | None:
        """Why the robot must not walk, whatever the user has chosen to do about faults."""
        return self.health.halt or self.derating.halt

    def resume(self) -> None:
        """Carry on after a pause in which no tick was owed. What was read before the pause is not trusted."""
        if self._clock.now() - self._due > self._period / 2:
            self._due = self._clock.now()
            self.drop_observation()

    def release(self) -> Flags:
        """Turn all torque off. Returns the servos that were not seen to obey."""
        self._share, self.powered = np.zeros_like(self._share), False
        unconfirmed = self._backend.power(self._share)
        self.drop_observation()
        return unconfirmed

    def drop_observation(self) -> None:
        """No goals will follow this reading, but its events must still be heard."""
        observation, self._observation = self._observation, None
        if observation and observation.events:
            self._tell(Tick(observation, "halt", self.limits.goals, self.limits.goals))

    def _tell(self, tick: Tick) -> None:
        for listener in self.listeners:
            listener(tick)

    def _finish(self, tick: Tick) -> Tick:
        tick = self._stepper.advance(replace(tick, missed=self._schedule_next()))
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
        self._observation = None
        return missed
