"""The servo table. A new model is a new row of `models.csv`."""

import csv
import math
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from pydantic import BaseModel, ConfigDict, Field

from firmware_bridge.errors import unknown
from firmware_bridge.servos.tables import ControlTable, control_tables

# With torque off only the gears resist. Shares of the powered damping and of the stall torque.
LIMP_DAMPING, LIMP_FRICTION = 0.05, 0.02


class ServoFit(BaseModel):
    """The servo model's parameters, in SI units at the output shaft.

    `peak_torque` is the current limit. Friction is `friction`, plus `load_friction` times the motor's torque,
    plus `square_friction` times its square. The two `limp` terms apply with torque off.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    stall_torque: float = Field(gt=0, le=200)
    no_load_speed: float = Field(gt=0.1, le=500)
    duty_per_radian: float = Field(gt=0, le=200)
    inertia: float = Field(gt=0, le=1)
    delay: float = Field(ge=0, le=0.25)
    peak_torque: float = Field(gt=0, le=400)
    friction: float = Field(ge=0, le=200)
    load_friction: float = Field(ge=0, le=10)
    square_friction: float = Field(ge=0, le=100)
    limp_damping: float = Field(ge=0, le=10)
    limp_friction: float = Field(ge=0, le=200)


class ServoModel(BaseModel):
    """One Dynamixel model, seen at its output shaft and its rated voltage.

    `duty_per_radian` is its drive at the gain `p_gain`. `load_at_stall` is what its load or
    current register reads at the stall torque.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    number: int
    protocol: int
    table: str
    stall_torque: float
    no_load_rpm: float
    voltage: float
    min_voltage: float
    max_voltage: float
    max_temperature: float
    ticks: int
    tick_degrees: float
    p_gain: int
    duty_per_radian: float
    rotor_inertia: float
    load_at_stall: float
    fit: ServoFit | None = None

    @cached_property
    def data_sheet(self) -> ServoFit:
        stall = self.stall_torque
        return ServoFit(
            stall_torque=stall,
            no_load_speed=self.no_load_speed,
            duty_per_radian=self.duty_per_radian,
            inertia=self.rotor_inertia,
            delay=0,
            peak_torque=2 * stall,
            friction=0,
            load_friction=0,
            square_friction=0,
            limp_damping=LIMP_DAMPING * stall / self.no_load_speed,
            limp_friction=LIMP_FRICTION * stall,
        )

    @property
    def control_table(self) -> ControlTable:
        return control_tables()[self.table]

    @property
    def no_load_speed(self) -> float:
        return self.no_load_rpm * math.tau / 60

    @property
    def tick_angle(self) -> float:
        return math.radians(self.tick_degrees)


@dataclass(frozen=True)
class Servo:
    """One joint's servo. Arrays that cross the back-end interface follow the order of the servo list."""

    joint: str
    id: int
    model: ServoModel
    leg: str | None = None


@cache
def servo_models() -> dict[str, ServoModel]:
    rows = csv.DictReader((files(__package__) / "models.csv").read_text("utf-8").splitlines())
    return {row["name"]: ServoModel.model_validate(row) for row in rows}


def model_by_number(number: int) -> ServoModel | None:
    return next((model for model in servo_models().values() if model.number == number), None)


def servo_model(name: str) -> ServoModel:
    try:
        return servo_models()[name.upper()]
    except KeyError:
        raise unknown("servo model", name, servo_models()) from None
