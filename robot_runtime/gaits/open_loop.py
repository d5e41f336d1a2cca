"""Gaits as policies that hear neither sensors nor a command."""

from firmware_bridge.units import Floats
from robot_runtime.core.observation import Observation
from robot_runtime.core.policy import Policy
from robot_runtime.core.twist import Twist
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.steering import change_at, offsets
from robot_runtime.generators.generator import Waveform


class OpenLoop(Policy):
    def __init__(self, robot: Robot, waveform: Waveform, imc: str | None = "off", name: str = "open-loop gait") -> None:
        self._period, self._waveform, self.imc, self._name = robot.period, waveform, imc, name
        self._ticks = 0

    @classmethod
    def of(cls, robot: Robot, gait: Gait) -> "OpenLoop":
        return cls(robot, trimmed_waveform(robot, gait), gait.imc, f"gait {gait.digest}")

    @property
    def name(self) -> str:
        return self._name

    def reset(self) -> None:
        self._ticks = 0

    def step(self, observation: Observation, command: Twist) -> Floats:
        self._ticks += 1
        return self._waveform(self._ticks * self._period)


def trimmed_waveform(robot: Robot, gait: Gait) -> Waveform:
    """The gait with the helm at which the robot was seen to go straight, or else as its generator makes it."""
    waveform, steering, stride = gait.waveform(robot), gait.valid_steering, gait.stride_seconds(robot)
    if steering is None or steering.trim is None:
        return waveform
    change = change_at(steering.column("change"), steering.trim)
    return lambda seconds: waveform(seconds) + offsets(change, seconds / stride)
