"""What an operator can do to an emulated robot while it runs. Each method is a command."""

import inspect
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from firmware_bridge.damage import Damage, select
from firmware_bridge.emulator.servo import EmulatedServo
from firmware_bridge.errors import BadInput, unknown
from firmware_bridge.servos.faults import Fault
from firmware_bridge.units import parse_angle, parse_number
from gaitkeeper.emulation.stage import Stage


class Operator:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._emulator, self._robot = stage, stage.emulator, stage.robot

    def __call__(self, words: Sequence[str]) -> dict[str, Any]:
        """Carry out one command, and return the state that it leaves."""
        names = [name.replace("_", "-") for name in vars(Operator) if not name.startswith("_")]
        if not words or words[0] not in names:
            raise unknown("operator command", words[0] if words else "", names)
        command = getattr(self, words[0].replace("-", "_"))
        signature = inspect.signature(command)
        try:
            signature.bind(*words[1:])
        except TypeError:
            raise BadInput(f"Write: {' '.join([words[0], *map(str.upper, signature.parameters)])}") from None
        command(*words[1:])
        self._emulator.sense()
        return {
            "servos": [
                _describe(servo.joint, emulated) | {"angle": round(float(angle), 4)}
                for servo, emulated, angle in zip(
                    self._robot.servos, self._emulator.servos, self._stage.shafts.angles, strict=True
                )
            ]
        }

    def status(self) -> None:
        """Every command reports the state; this one does nothing else."""

    def damage(self, spec: str) -> None:
        self._stage.damage(Damage.parse(spec))

    def pose(self, *settings: str) -> None:
        if self._emulator.any_torque:
            raise BadInput("The servos are holding, so the robot cannot be posed. Release them first.")
        angles = self._stage.shafts.angles
        named = {"zero": 0 * angles, "stand": self._robot.stand, "rest": self._robot.rest}
        for setting in settings:
            target, _, angle = setting.partition("=")
            if angle:
                angles = np.where(select(self._robot.servos, target), parse_angle(angle), angles)
            elif setting in named:
                angles = named[setting]
            else:
                raise unknown("pose", setting, [*named, "TARGET=ANGLE"])
        self._emulator.hold(angles)

    def stand(self, on_or_off: str) -> None:
        if self._emulator.any_torque:
            raise BadInput("The servos are holding, so the robot cannot be moved. Release them first.")
        self._stage.mount(_is_on(on_or_off))

    def put_back(self) -> None:
        self._emulator.hold(self._stage.shafts.angles if self._emulator.any_torque else self._robot.stand)

    def unplug(self, target: str) -> None:
        if target == "adapter":
            self._emulator.terminal.unplug()
        else:
            self._emulator.unplugged |= select(self._robot.servos, target)

    def plug(self, target: str) -> None:
        if target == "adapter":
            self._emulator.terminal.plug()
            return
        returning = self._emulator.unplugged & select(self._robot.servos, target)
        self._emulator.unplugged &= ~returning
        for joint in np.flatnonzero(returning):
            self._emulator.servos[joint].reboot()

    def brown_out(self, target: str) -> None:
        for servo in self._servos(target):
            servo.reboot()

    def heat(self, target: str, degrees: str) -> None:
        temperature = parse_number(degrees, 0, 150, "a temperature in °C")
        for servo in self._servos(target):
            servo.temperature = temperature

    def overload(self, target: str) -> None:
        for servo in self._servos(target):
            servo.trip(Fault.OVERLOAD)

    def voltage(self, volts: str) -> None:
        supply = parse_number(volts, 0, 25, "a voltage")
        for servo in self._emulator.servos:
            servo.volts = supply

    def loss(self, share: str) -> None:
        self._emulator.bus.conditions.loss = parse_number(share, 0, 1, "a share of replies")

    def corruption(self, share: str) -> None:
        self._emulator.bus.conditions.corruption = parse_number(share, 0, 1, "a share of replies")

    def latency(self, seconds: str) -> None:
        self._emulator.bus.conditions.latency = parse_number(seconds, 0, 1, "a time in seconds")

    def delay(self, seconds: str) -> None:
        self._emulator.bus.conditions.delay = parse_number(seconds, 0, 10, "a time in seconds")

    def tracking(self, on_or_off: str) -> None:
        self._stage.tracking = _is_on(on_or_off)

    def _servos(self, target: str) -> list[EmulatedServo]:
        return [self._emulator.servos[joint] for joint in np.flatnonzero(select(self._robot.servos, target))]


def _is_on(word: str) -> bool:
    if word not in ("on", "off"):
        raise unknown("setting", word, ("on", "off"))
    return word == "on"


def _describe(joint: str, servo: EmulatedServo) -> dict[str, Any]:
    return {
        "joint": joint,
        "id": servo["id"],
        "on_bus": servo.awake,
        "torque": servo.drive_share > 0,
        "position_ticks": servo["position"],
        "goal_ticks": servo["goal_position"],
        "watchdog": servo["watchdog"],
        "temperature": math.floor(servo.temperature),
        "faults": servo.faults.words,
    }
