"""One emulated servo: its memory, and its firmware's rules. Where the manual is silent, it does the unkind thing."""

import math
from enum import IntEnum

from firmware_bridge.servos.faults import Fault
from firmware_bridge.servos.models import ServoModel
from firmware_bridge.simulated.backend import ROOM_TEMPERATURE

BOOT_SECONDS = 0.3
FIRMWARE = 38
# A plausible motor, not a measured one: degrees above the room at full load, and how slowly it gets there.
HEAT_AT_STALL, HEAT_SECONDS = 200.0, 400.0
OVERLOAD_SHARE, OVERLOAD_SECONDS = 0.75, 3.0
WATCHDOG_UNIT, WATCHDOG_TRIPPED = 0.02, 0xFF
MEASURED = {"position", "speed", "load", "voltage", "temperature"}
READ_ONLY = {"model_number", "firmware", "hardware_error", "realtime_tick"} | MEASURED
DEFAULT_SHUTDOWN = Fault.OVERHEAT | Fault.OVERLOAD | Fault.ELECTRICAL


class Refusal(IntEnum):
    """Protocol 2.0's error numbers."""

    NONE = 0
    INSTRUCTION = 2
    CHECK = 3
    RANGE = 4
    LENGTH = 5
    LIMIT = 6
    ACCESS = 7


class EmulatedServo:
    """`shaft` and `setpoint` are in encoder ticks, before any homing offset."""

    def __init__(self, model: ServoModel, servo_id: int, baud: int, protocol: int | None = None) -> None:
        self.model, self.table = model, model.control_table
        self.protocol = protocol or model.protocol
        self.memory = bytearray(self.table.size)
        self.plugged = True
        self.shaft = self.setpoint = model.ticks / 2
        self.temperature, self.volts = ROOM_TEMPERATURE, model.voltage
        self._now = self._last_packet = self._overloaded_for = 0.0
        baud_code = next(code for code, rate in self.table.baud_codes.items() if rate == baud)
        self.set(model_number=model.number, firmware=FIRMWARE, id=servo_id, baud=baud_code, return_delay=250)
        self.set(operating_mode=self.table.position_mode or 0, max_position=model.ticks - 1)
        self.set(temperature_limit=round(model.max_temperature), max_torque=self.table.full_torque, status_level=2)
        self.set(min_voltage=round(model.min_voltage * 9.5), max_voltage=round(model.max_voltage * 11))
        self.set(shutdown=self._bits(DEFAULT_SHUTDOWN))
        self.reboot(0)

    def __getitem__(self, name: str) -> int:
        if name not in self.table.registers:
            return 0
        address, size = self.table.registers[name]
        return int.from_bytes(self.memory[address : address + size], "little", signed=size == 4)

    def set(self, **values: int) -> None:
        """Change registers from the inside. Those that this model lacks are skipped."""
        for name in values.keys() & self.table.registers.keys():
            address, size = self.table.registers[name]
            self.memory[address : address + size] = (values[name] % 256**size).to_bytes(size, "little")

    @property
    def awake(self) -> bool:
        return self.plugged and self._now >= self._booted

    @property
    def baud(self) -> int:
        return self.table.baud_codes.get(self["baud"], 0)

    @property
    def drive_share(self) -> float:
        return self["torque_limit"] / self.table.full_torque if self["torque_enable"] and self.awake else 0.0

    @property
    def gain(self) -> float:
        return self["p_gain"] / self.model.p_gain if "p_gain" in self.table.registers else 1.0

    def error_byte(self, refusal: Refusal = Refusal.NONE) -> int:
        if self.protocol == 2:
            return refusal | (0x80 if self.faults else 0)
        bits = {Refusal.NONE: 0, Refusal.INSTRUCTION: 0x40, Refusal.CHECK: 0x10, Refusal.LIMIT: 0x02}.get(refusal, 0x08)
        faults = {Fault.VOLTAGE: 0x01, Fault.OVERHEAT: 0x04, Fault.OVERLOAD: 0x20}
        return bits | sum(bit for fault, bit in faults.items() if fault in self.faults)

    def hear_packet(self) -> None:
        self._last_packet = self._now

    def read(self, address: int, size: int) -> tuple[Refusal, bytes]:
        if address + size > len(self.memory) or size == 0:
            return Refusal.ACCESS, b""
        return Refusal.NONE, bytes(self.memory[address : address + size])

    def write(self, address: int, data: bytes) -> Refusal:
        """All of it or none of it."""
        end = address + len(data)
        touched = {
            name: span for name, span in self.table.registers.items() if span.address < end and address < span.end
        }
        locked = self.protocol == 2 and self["torque_enable"] and address < self.table.ram_start
        if end > len(self.memory) or locked or touched.keys() & READ_ONLY:
            return Refusal.ACCESS
        if not data or any(span.address < address or span.end > end for span in touched.values()):
            return Refusal.LENGTH
        values = {
            name: int.from_bytes(data[span.address - address : span.end - address], "little", signed=span.size == 4)
            for name, span in touched.items()
        }
        if refusal := max((self._refusal(name, value) for name, value in values.items()), default=Refusal.NONE):
            return refusal
        was_on = self["torque_enable"]
        self.memory[address:end] = data
        if "operating_mode" in values:
            self._reset_motion()
        if "goal_position" in values and (self.table.goal_enables_torque or self["drive_mode"] & 0x08):
            self.set(torque_enable=1)
        if self._shut_down and self.table.twos_complement:
            self.set(torque_enable=0)
        if self["torque_enable"] and not was_on:
            self._fold()  # the old goal stays, so the servo sets off for it
        return Refusal.NONE

    def reboot(self, seconds: float = BOOT_SECONDS) -> None:
        self.memory[self.table.ram_start :] = bytes(self.table.size - self.table.ram_start)
        self.faults, self._shut_down, self._booted = Fault(0), False, self._now + seconds
        self._fold()
        self._reset_motion()
        self.set(goal_position=round(self.shaft) + self._homing, torque_enable=self["startup"] & 1)
        if self.table.twos_complement:
            self.set(status_level=2)
        self.sense(self.shaft, 0, 0)

    def trip(self, fault: Fault) -> None:
        self.faults |= fault
        self.set(hardware_error=self._bits(self.faults))
        if self._bits(fault) & self["shutdown"]:
            self._shut_down = True
            self.set(**{"torque_enable" if self.table.twos_complement else "torque_limit": 0})

    def sense(self, shaft: float, speed: float, load: float) -> None:
        """Take in the shaft's ticks, its rad/s, and its torque as a share of the stall torque."""
        self.shaft, self._load = shaft, load
        position = round(shaft) - self._turns * self.model.ticks + self._homing
        counts = {"speed": round(speed / self.table.speed_unit), "load": round(load * self.model.load_at_stall)}
        if not self.table.twos_complement:
            position = position % 4096 if self.model.ticks == 4096 else min(max(round(shaft), 0), self.model.ticks - 1)
            counts = {name: min(abs(count), 1023) | (1024 if count < 0 else 0) for name, count in counts.items()}
        self.set(position=position, voltage=round(self.volts * 10), temperature=min(round(self.temperature), 255))
        self.set(realtime_tick=round((self._now - self._booted) * 1000) % 32768, **counts)

    def elapse(self, seconds: float) -> None:
        """Run the firmware: the watchdog, the profile towards the goal, heat and shutdowns."""
        self._now += seconds
        if (
            self["torque_enable"]
            and 0 < self["watchdog"] < 128
            and self._now - self._last_packet > self["watchdog"] * WATCHDOG_UNIT
        ):
            self.set(watchdog=WATCHDOG_TRIPPED)
        if not self.drive_share:
            self.setpoint = self.shaft
        elif self["watchdog"] != WATCHDOG_TRIPPED:
            stride = self["profile_speed"] * self.table.speed_unit / self.model.tick_angle * seconds or math.inf
            goal = self["goal_position"] - self._homing + self._turns * self.model.ticks
            self.setpoint = min(max(goal, self.setpoint - stride), self.setpoint + stride)
        self.temperature += (
            (ROOM_TEMPERATURE + HEAT_AT_STALL * self._load**2 - self.temperature) * seconds / HEAT_SECONDS
        )
        self._overloaded_for = self._overloaded_for + seconds if abs(self._load) > OVERLOAD_SHARE else 0.0
        if not self.table.twos_complement:
            self.faults &= ~Fault.VOLTAGE
        if self.temperature > self["temperature_limit"]:
            self.trip(Fault.OVERHEAT)
        if self._overloaded_for > OVERLOAD_SECONDS:
            self.trip(Fault.OVERLOAD)
        if not self["min_voltage"] <= self.volts * 10 <= self["max_voltage"]:
            self.trip(Fault.VOLTAGE)

    @property
    def _homing(self) -> int:
        return self["homing_offset"] if abs(self["homing_offset"]) <= 1024 else 0

    def _fold(self) -> None:
        self._turns = math.floor(self.shaft / self.model.ticks) if self.model.ticks == 4096 else 0
        self.setpoint = self.shaft

    def _reset_motion(self) -> None:
        self.set(p_gain=self.model.p_gain, torque_limit=self["max_torque"], profile_speed=0, profile_acceleration=0)

    def _bits(self, faults: Fault) -> int:
        return sum(bit for bit, name in self.table.fault_bits.items() if Fault[name.upper()] in faults)

    def _refusal(self, name: str, value: int) -> Refusal:
        if name in ("goal_position", "torque_limit", "profile_speed") and self["watchdog"] == WATCHDOG_TRIPPED:
            return Refusal.RANGE
        extended = self["operating_mode"] == 4
        if name == "goal_position" and not extended and not self["min_position"] <= value <= self["max_position"]:
            return Refusal.LIMIT
        if name == "torque_limit" and self.table.twos_complement and value > self["max_torque"]:
            return Refusal.LIMIT
        highest = {"id": 252, "torque_enable": 1, "status_level": 2, "watchdog": 127, "return_delay": 254}
        highest |= {"profile_speed": self.table.max_profile_speed, "torque_limit": self.table.full_torque}
        in_range = (
            value in self.table.baud_codes if name == "baud" else name not in highest or 0 <= value <= highest[name]
        )
        return Refusal.NONE if in_range else Refusal.RANGE
