"""The IMC modes by name."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

from firmware_bridge.errors import require_extra, unknown
from robot_runtime.description.robot import Robot
from robot_runtime.imc.adaptive import Adaptive
from robot_runtime.imc.controller import Controller
from robot_runtime.storage.documents import ANY_CASE

_Name = Literal["off", "vanilla", "reservoir", "adaptive"]
MODES = get_args(_Name)
# YAML reads a bare `off` as false.
Mode = Annotated[_Name, ANY_CASE, BeforeValidator(lambda value: "off" if value is False else value)]


def check_mode(mode: str) -> None:
    if mode not in MODES:
        raise unknown("IMC mode", mode, MODES)
    if mode in ("vanilla", "reservoir"):
        require_extra("torch", "torch", f"The {mode} IMC")


def make_controller(mode: str, robot: Robot, batch: tuple[int, ...] = (), seed: int = 0) -> Controller:
    check_mode(mode)
    if mode == "off":
        return Controller()
    if mode == "adaptive":
        return Adaptive(robot, batch)
    from robot_runtime.imc.networks import Networks

    return Networks(robot, batch, mode == "reservoir", seed)
