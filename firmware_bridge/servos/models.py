"""The servo table. A new model is a new row of `models.csv`."""

import csv
import math
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict

from firmware_bridge.errors import unknown


class ServoModel(BaseModel):
    """One Dynamixel model, seen at its output shaft and its rated voltage."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    stall_torque: float
    no_load_rpm: float
    voltage: float
    ticks: int
    tick_degrees: float
    duty_per_radian: float
    rotor_inertia: float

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


def servo_model(name: str) -> ServoModel:
    try:
        return servo_models()[name.upper()]
    except KeyError:
        raise unknown("servo model", name, servo_models()) from None
