"""The servo table. A new model is a new row of `models.csv`."""

import csv
import math
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict

from firmware_bridge.errors import unknown
from firmware_bridge.servos.tables import ControlTable, control_tables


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

    @property
    def control_table(self) -> ControlTable:
        return control_tables()[self.table]

    @property
    def no_load_speed(self) -> float:
        return self.no_load_rpm * math.tau / 60

    @property
    def tick_angle(self) -> float:
        return math.radians(self.tick_degrees)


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
