"""What a real lab does not know about its servos, drawn from a seed."""

import numpy as np

from firmware_bridge.emulator.emulator import Emulator
from robot_runtime.description.robot import Robot

FACTORY_BAUD = 57_600
HORN_ERROR = 0.7  # rad, at most


def fresh_from_the_box(emulator: Emulator, seed: int) -> None:
    """Each has id 1 and lies unplugged. Its horn is fitted anyhow, and one in three turns the other way."""
    rng = np.random.default_rng(seed)
    emulator.unplugged[:] = True
    emulator.directions[:] = rng.choice([1, 1, -1], len(emulator.servos))
    for joint, servo in enumerate(emulator.servos):
        codes = {rate: code for code, rate in servo.table.baud_codes.items()}
        servo.set(id=1, baud=codes[FACTORY_BAUD if servo.model.ticks == 4096 else 1_000_000])
        emulator.zeros[joint] += round(rng.uniform(-HORN_ERROR, HORN_ERROR) / servo.model.tick_angle)
    emulator.sense()


def with_hidden_servos(robot: Robot, seed: int) -> Robot:
    rng, fits = np.random.default_rng(seed), {}
    for name, sheet in {servo.model.name: servo.model.data_sheet for servo in robot.servos}.items():
        fits[name] = sheet.model_copy(
            update={
                "stall_torque": sheet.stall_torque * rng.uniform(0.75, 1.1),
                "no_load_speed": sheet.no_load_speed * rng.uniform(0.7, 0.9),
                "duty_per_radian": sheet.duty_per_radian * rng.uniform(0.55, 0.85),
                "inertia": sheet.inertia * rng.uniform(0.8, 1.6),
                "delay": rng.uniform(0.005, 0.025),
                "friction": sheet.stall_torque * rng.uniform(0.01, 0.04),
                "load_friction": rng.uniform(0.05, 0.25),
            }
        )
    return robot.fitted(fits)
