"""Finds servos at any baud rate and in either protocol, and frees them."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from firmware_bridge.dynamixel.group import FIRST_PATIENCE, Group
from firmware_bridge.dynamixel.port import Port
from firmware_bridge.dynamixel.wire import Wire
from firmware_bridge.errors import RunFailed
from firmware_bridge.servos.faults import Fault
from firmware_bridge.servos.models import ServoModel, model_by_number
from firmware_bridge.servos.tables import control_tables

COMMON_BAUDS = (1_000_000, 57_600, 115_200, 2_000_000, 3_000_000, 4_000_000)
REPLY_GAP = 0.001  # longer than any return delay
SWEEPS = 2
SURVEYED = ("return_delay", "homing_offset", "drive_mode", "torque_enable", "position", "voltage", "temperature")


@dataclass(frozen=True)
class Found:
    """A servo on the bus. `model` is None, and `registers` empty, for one that is not in our table."""

    id: int
    baud: int
    protocol: int
    model_number: int
    model: ServoModel | None
    registers: dict[str, int]
    faults: Fault

    @property
    def model_name(self) -> str:
        return self.model.name if self.model else f"unknown model {self.model_number}"


def all_bauds() -> list[int]:
    rates = {rate for table in control_tables().values() for rate in table.baud_codes.values()}
    return [*COMMON_BAUDS, *sorted(rates.difference(COMMON_BAUDS), reverse=True)]


def scan(
    port: Port,
    bauds: Sequence[int] = (),
    ids: Sequence[int] = range(253),
    on_baud: Callable[[int], None] | None = None,
) -> Iterator[Found]:
    """Every servo that answers. By default the rarer baud rates are tried only if the common ones find nothing."""
    any_found = False
    for baud in bauds or all_bauds():
        if any_found and not bauds and baud not in COMMON_BAUDS:
            return
        if on_baud:
            on_baud(baud)
        for protocol in (2, 1) if port.set_baud(baud) else ():
            wire = Wire(port, protocol)
            for servo, number in sorted(model_numbers(wire, ids).items()):
                any_found = True
                yield _survey(wire, servo, number)


def model_numbers(wire: Wire, ids: Sequence[int]) -> dict[int, int]:
    """Asks each id in turn without waiting for the adapter's latency, since every reply names its servo."""
    port = wire.port
    found: dict[int, int] = {}
    slot = port.wire_seconds(2 * wire.reply_overhead + 6) + REPLY_GAP
    port.clearPort()
    port.keep_input = True
    try:
        for sweep in range(SWEEPS if len(ids) > 64 else 2 * SWEEPS):
            if sweep and not found and len(ids) > 64:
                break
            for servo in (servo for servo in ids if servo not in found):
                wire.ask_one(servo, 0, 3)  # three bytes, so that an echo of this request is not mistaken for its reply
                time.sleep(slot)
            for reply in wire.replies(FIRST_PATIENCE, time.monotonic() + 1):
                if len(reply.data) == 3 and reply.id in ids:
                    found[reply.id] = int.from_bytes(reply.data[:2], "little")
    finally:
        port.keep_input = False
    return found


def talks_over_itself(wire: Wire, servo: int) -> bool:
    """Whether this id is always answered by noise, as when several servos share it."""
    for _ in range(3):
        wire.ask_one(servo, 0, 3)
        heard = wire.port.bytes_heard
        if (
            list(wire.replies(FIRST_PATIENCE, time.monotonic() + 1))
            or wire.port.bytes_heard - heard < wire.reply_overhead + 3
        ):
            return False
    return True


def group_of(port: Port, servo: Found) -> Group:
    if servo.model is None:
        raise RunFailed(f"Id {servo.id} is an {servo.model_name}. Add it to the servo table, models.csv.")
    port.set_baud(servo.baud)
    return Group(Wire(port, servo.protocol), servo.model.control_table)


def release(port: Port, servo: Found) -> bool:
    """Turn one servo's torque off. Returns whether it was seen to be off."""
    return servo.model is not None and not group_of(port, servo).write_surely({servo.id: {"torque_enable": 0}})


def _survey(wire: Wire, servo: int, number: int) -> Found:
    model, registers, faults = model_by_number(number), {}, None
    if model:
        group = Group(wire, model.control_table)
        if answer := group.read([servo], SURVEYED).get(servo):
            registers, faults = answer.values, group.faults(servo, answer.error)
    return Found(servo, wire.port.baud, wire.protocol, number, model, registers, faults or Fault(0))
