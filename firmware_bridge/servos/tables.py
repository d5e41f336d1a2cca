"""Control tables: where each family of servos keeps its registers. They are data, in `tables.yaml`."""

import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import yaml

from firmware_bridge.servos.faults import Fault


class Register(NamedTuple):
    address: int
    size: int

    @property
    def end(self) -> int:
        return self.address + self.size


@dataclass(frozen=True, eq=False)
class ControlTable:
    """`status_from` is the first register of the block that is read at each tick."""

    size: int
    ram_start: int
    twos_complement: bool
    full_torque: int
    rpm_per_count: float
    max_profile_speed: int
    bulk_read: bool
    goal_enables_torque: bool
    status_from: str
    fault_bits: dict[int, str]
    baud_codes: dict[int, int]
    registers: dict[str, Register]
    position_mode: int | None = None

    @property
    def speed_unit(self) -> float:
        return self.rpm_per_count * math.tau / 60

    def faults(self, bits: int) -> Fault:
        return Fault(sum(Fault[name.upper()] for bit, name in self.fault_bits.items() if bits & bit))


@cache
def control_tables() -> dict[str, ControlTable]:
    tables = yaml.safe_load((files(__package__) / "tables.yaml").read_bytes())
    return {
        name: ControlTable(**table | {"registers": {key: Register(*at) for key, at in table["registers"].items()}})
        for name, table in tables.items()
    }
