"""One calibrated servo on the bus: its units, and what the driver knows about it."""

import math
import time
from dataclasses import dataclass

from firmware_bridge.servos.faults import Fault
from firmware_bridge.servos.models import Servo, ServoModel

MIN_SPEED = 0.3  # rad/s; enough to catch up after a lost write, and never 0, which means full speed


@dataclass(frozen=True)
class Mounting:
    """How a servo sits in its joint. In radians: the joint's limits, and where it may be at rest."""

    protocol: int
    zero: int
    direction: int
    lower: float
    upper: float
    resting: tuple[float, float] = (0.0, 0.0)
    homing_offset: int = 0
    drive_mode: int = 0


def joint_angle(model: ServoModel, zero: int, direction: int, ticks: int) -> float:
    """With torque off, some servos count whole turns and forget them again, so turns are ignored."""
    return direction * math.remainder((ticks - zero) * model.tick_angle, math.tau)


class Joint:
    def __init__(self, index: int, servo: Servo, mounting: Mounting) -> None:
        self.index, self.servo, self.mounting = index, servo, mounting
        self.id, self.model, self.table = servo.id, servo.model, servo.model.control_table
        self.share = 0.0
        self.powered = False
        self.faults = Fault(0)
        self.goal = self._setpoint = math.nan
        self._speed = self._sent = 0.0
        self.misses = 0
        self.torque_limit = 0
        self.clock_offset: float | None = None

    def angle(self, ticks: int) -> float:
        return joint_angle(self.model, self.mounting.zero, self.mounting.direction, ticks)

    def ticks(self, angle: float) -> int:
        return self.mounting.zero + round(self.mounting.direction * angle / self.model.tick_angle)

    def start_from(self, ticks: int) -> None:
        self.goal = self._setpoint = self.angle(ticks)

    def move(self, goal: float, seconds: float) -> dict[str, int]:
        """The registers that bring the setpoint to `goal` in `seconds`, in the order of their addresses."""
        # A joint that was found outside its limits may only come closer to them.
        goal = min(max(goal, min(self.mounting.lower, self.goal)), max(self.mounting.upper, self.goal))
        # If this write is early, the servo's setpoint is still on its way to the last goal.
        now = time.monotonic()
        travelled = self._speed * (now - self._sent)
        self._setpoint = min(max(self.goal, self._setpoint - travelled), self._setpoint + travelled)
        speed = max(abs(goal - self._setpoint) / max(seconds, 1e-3), MIN_SPEED)
        self.goal, self._speed, self._sent = goal, speed, now
        registers = {
            "goal_position": min(max(self.ticks(goal), 0), self.model.ticks - 1),
            "profile_speed": min(math.ceil(speed / self.table.speed_unit), self.table.max_profile_speed),
        }
        return dict(sorted(registers.items(), key=lambda item: self.table.registers[item[0]]))
