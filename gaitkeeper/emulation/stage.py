"""A robot on the emulated bus: its body, its pose stream, and the files that a host needs to drive it."""

import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from firmware_bridge.damage import Damage
from firmware_bridge.emulator.bus import Conditions
from firmware_bridge.emulator.emulator import Emulator
from firmware_bridge.emulator.servo import EmulatedServo
from firmware_bridge.errors import BadInput
from firmware_bridge.simulated.mock import MockBackend
from gaitkeeper.emulation.unknowns import fresh_from_the_box, with_hidden_servos
from gaitkeeper.profile import Profile
from robot_runtime.description.calibration import Calibration, JointCalibration
from robot_runtime.description.robot import Robot
from robot_runtime.pose.udp import PoseMessage, udp_address
from sim_twin.simulation import Simulation

POSE_PERIOD = 0.015


class Stage:
    """Damage is timed from the first torque. A fallen robot is put back once it has been released."""

    def __init__(
        self,
        robot: Robot,
        port: Path,
        *,
        backend: str = "twin",
        baud: int = 1_000_000,
        conditions: Conditions | None = None,
        damage: Sequence[str] = (),
        pose: str | None = None,
        gap: int | None = None,
        worn: bool = False,
        seed: int = 0,
        on_stand: bool = False,
        factory: int | None = None,
        hidden: int | None = None,
    ) -> None:
        for model in {servo.model for servo in robot.servos}:
            if baud not in (rates := sorted(model.control_table.baud_codes.values())):
                raise BadInput(f"The {model.name} cannot run at {baud} baud. Choose from {rates}.")
        if worn and backend == "mock":
            raise BadInput("--worn changes a simulated body. Use it with the twin or batch back end.")
        self.robot, self.port, self.baud, self.tracking = robot, port, baud, True
        self._backend, self._seed, self._gap, self._worn = backend, seed, gap, worn
        self._true_robot = robot if hidden is None else with_hidden_servos(robot, hidden)
        self._applied: list[Damage] = []
        self._assemble(on_stand)
        self._pending = sorted(map(Damage.parse, damage), key=lambda item: item.at)
        for item in self._pending:
            self.shafts.check_damage(item)
        self._started: float | None = None
        self._strike()
        self.pose = (pose or f"udp:127.0.0.1:{_free_port()}") if self.body else None
        self._pose_address = udp_address(self.pose) if self.pose else None
        self._sender, self._pose_sent = socket.socket(socket.AF_INET, socket.SOCK_DGRAM), 0.0
        servos = [EmulatedServo(servo.model, servo.id, baud) for servo in robot.servos]
        self.emulator = Emulator(self.shafts, servos, port, conditions, seed)
        self.is_calibrated = factory is None
        if factory is not None:
            fresh_from_the_box(self.emulator, factory)

    def mount(self, on_stand: bool) -> None:
        """Lift the robot on to a stand, or set it on the floor. Its damage stays."""
        angles = self.shafts.angles
        self.shafts.close()
        self._assemble(on_stand)
        self.emulator.shafts = self.shafts
        self.emulator.hold(angles)

    def damage(self, damage: Damage) -> None:
        self.shafts.damage(damage)
        self._applied.append(damage)

    def calibration(self) -> Calibration:
        joints = {
            servo.joint: JointCalibration.model_validate(
                {
                    "id": servo.id,
                    "model": servo.model.name,
                    "protocol": emulated.protocol,
                    "zero": zero,
                    "direction": sign,
                    "confirmed": True,
                }
            )
            for servo, emulated, zero, sign in zip(
                self.robot.servos,
                self.emulator.servos,
                self.emulator.zeros.tolist(),
                self.emulator.directions.tolist(),
                strict=True,
            )
        }
        return Calibration(robot=self.robot.identity, baud=self.baud, emulated=True, joints=joints)

    def profile(self, calibration: Path | None) -> Profile:
        return Profile(backend="dynamixel", port=str(self.port), calibration=calibration, pose=self.pose)

    def attend(self) -> None:
        """What goes on around the bus, between slices of its time."""
        if self._started is None and self.emulator.any_torque:
            self._started = time.monotonic()
        self._strike()
        if self.body and self._pose_address and time.monotonic() - self._pose_sent > POSE_PERIOD:
            pose, self._pose_sent = self.body.true_pose(), time.monotonic()
            if self.tracking:
                message = PoseMessage(
                    t=self._pose_sent, position=pose.position.tolist(), orientation=pose.orientation.tolist()
                )
                with suppress(OSError):
                    self._sender.sendto(message.model_dump_json().encode(), self._pose_address)
            if pose.tilt > self.robot.settings.max_tilt and not self.on_stand and not self.emulator.any_torque:
                self.emulator.hold(self.robot.stand)

    def close(self) -> None:
        self.emulator.terminal.unplug()
        self._sender.close()
        self.shafts.close()

    def _assemble(self, on_stand: bool) -> None:
        robot = self._true_robot.on_stand() if on_stand else self._true_robot
        self.body = (
            None if self._backend == "mock" else Simulation(self._backend, robot, self._seed, self._gap, self._worn)
        )
        self.shafts = self.body.backend if self.body else MockBackend(robot.servos, robot.stand, self._seed)
        self.shafts.place(0 * robot.stand)
        self.on_stand = robot.mounted
        for damage in self._applied:
            self.shafts.damage(damage)

    def _strike(self) -> None:
        elapsed = 0 if self._started is None else time.monotonic() - self._started
        while self._pending and self._pending[0].at <= elapsed:
            self.damage(self._pending.pop(0))


def _free_port() -> int:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
