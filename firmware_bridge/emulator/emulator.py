"""Joins emulated servos, their shafts and a pseudo-terminal, and runs them in real time."""

import select
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from firmware_bridge.emulator.bus import Bus, Conditions
from firmware_bridge.emulator.servo import EmulatedServo
from firmware_bridge.emulator.terminal import Terminal
from firmware_bridge.simulated.backend import SimulatedBackend
from firmware_bridge.units import Floats

SLICE = 0.01  # seconds of firmware and physics at a time
MAX_CATCH_UP = 2.0


class Emulator:
    """The robot is held still, as if by hand, until some servo's torque comes on."""

    def __init__(
        self,
        shafts: SimulatedBackend,
        servos: Sequence[EmulatedServo],
        path: Path,
        conditions: Conditions | None = None,
        seed: int = 0,
    ) -> None:
        self.shafts, self.servos = shafts, list(servos)
        self.bus, self.terminal = Bus(servos, conditions, seed), Terminal(path)
        self.zeros = np.array([servo.model.ticks // 2 for servo in servos])
        self.directions = np.ones(len(servos), int)
        self.unplugged = np.zeros(len(servos), bool)
        self.held = True
        self._tick_angle = np.array([servo.model.tick_angle for servo in servos])
        self._drive = np.zeros((2, len(servos)))
        self._outgoing: deque[tuple[float, bytes]] = deque()
        self._time = time.monotonic()
        self.sense()

    def serve(self, keep_going: Callable[[], bool], between_slices: Callable[[], None] | None = None) -> None:
        try:
            self._time = time.monotonic()
            while keep_going():
                if self._catch_up() and between_slices:
                    between_slices()
                self._exchange()
                wake = min(self._time + SLICE, self._outgoing[0][0]) if self._outgoing else self._time + SLICE
                waiting_for = [] if self.terminal.master is None else [self.terminal.master]
                select.select(waiting_for, [], [], max(0, wake - time.monotonic()))
        finally:
            self.terminal.unplug()

    @property
    def any_torque(self) -> bool:
        return any(servo.drive_share for servo in self.servos)

    def hold(self, angles: Floats) -> None:
        """Set the robot down in a pose, and keep it so while its torque is off."""
        self.shafts.place(angles)
        self.held = True
        self.sense()

    def sense(self) -> None:
        """Let the servos feel their shafts. One that the simulation has lost or silenced is off the bus."""
        reading = self.shafts.read()
        shafts = self.zeros + self.directions * reading.position / self._tick_angle
        speeds, torques = self.directions * reading.velocity, self.directions * reading.torque
        for servo, present, *sensed in zip(
            self.servos,
            reading.answered & ~self.unplugged,
            shafts.tolist(),
            speeds.tolist(),
            torques.tolist(),
            strict=True,
        ):
            servo.plugged = bool(present)
            if not np.isnan(sensed[0]):
                servo.sense(sensed[0], sensed[1], sensed[2] / servo.model.stall_torque)

    def _exchange(self) -> None:
        data, baud = self.terminal.read()
        if data:
            self._outgoing += self.bus.receive(data, time.monotonic(), baud)
        due = b""
        while self._outgoing and self._outgoing[0][0] <= time.monotonic():
            due += self._outgoing.popleft()[1]
        if due:
            self.terminal.write(due)

    def _catch_up(self) -> bool:
        now = time.monotonic()
        self._time = max(self._time, now - MAX_CATCH_UP)
        slices = int((now - self._time) / SLICE)
        for _ in range(slices):
            self._time += SLICE
            self._step()
        return slices > 0

    def _step(self) -> None:
        for servo in self.servos:
            servo.elapse(SLICE)
        drive: Floats = np.array([(servo.drive_share, servo.gain) for servo in self.servos]).T
        if not np.array_equal(drive, self._drive):
            self._drive = drive
            self.shafts.set_gains(drive[1])
            self.shafts.power(drive[0])
        self.held &= not drive[0].any()
        if not self.held:
            setpoints = np.array([servo.setpoint for servo in self.servos])
            self.shafts.write((setpoints - self.zeros) * self.directions * self._tick_angle, SLICE)
            self.shafts.advance(SLICE)
        self.sense()
