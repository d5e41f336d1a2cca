"""The file of fitted servos."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from firmware_bridge.servos.models import ServoFit, servo_model
from robot_runtime.storage.documents import Section

ModelName = Annotated[str, AfterValidator(lambda name: servo_model(name).name)]


class Fits(Section):
    format: Literal["gaitkeeper-fit/1"] = "gaitkeeper-fit/1"
    fits: dict[ModelName, ServoFit]
