"""Checks made before any torque. They only read."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from firmware_bridge.dynamixel.group import Group, Registers
from firmware_bridge.dynamixel.joint import Joint
from firmware_bridge.dynamixel.scan import model_numbers
from firmware_bridge.servos.faults import Fault
from firmware_bridge.servos.models import model_by_number

POSE_MARGIN = 0.35  # rad by which a limp joint may lie outside its range
REST_MARGIN = 1.3  # rad, so that a horn refitted a quarter turn out is noticed
FULL_BATTERY = 1.06  # a charged battery sits a little above the maker's upper figure
TIME_BASED_PROFILE, TORQUE_ON_BY_GOAL, TORQUE_ON_AT_BOOT = 0x04, 0x08, 0x01
SLOW_LATENCY = 0.004


def find_problems(groups: Mapping[Group, Sequence[Joint]]) -> list[str]:
    """One line for each thing that is wrong, naming every joint that it applies to."""
    problems = defaultdict(list)
    for group, joints in groups.items():
        numbers = model_numbers(group.wire, [joint.id for joint in joints])
        for joint in joints:
            for problem in _check(group, joint, numbers.get(joint.id)):
                problems[problem].append(f"{joint.servo.joint} (id {joint.id})")
    return [f"{', '.join(joints)}: {problem}" for problem, joints in problems.items()]


def time_bus(groups: Mapping[Group, Sequence[Joint]], names: Sequence[str], budget: float) -> list[str]:
    """Set each group's patience from its measured latency, and check that a tick's traffic fits the budget."""
    total = latency = 0.0
    for group, joints in groups.items():
        ids, port = [joint.id for joint in joints], group.wire.port
        one = _usual_seconds(group, ids[:1], ["temperature"], 7)
        latency = max(latency, one - port.wire_seconds(2 * group.wire.reply_overhead + 6))
        group.patience = 1.3 * max(latency, 0) + 0.004
        total += _usual_seconds(group, ids, [group.table.status_from, *names], 3) + port.wire_seconds(14 + 9 * len(ids))
    if total <= budget:
        return []
    remedy = "Raise the servos' baud rate, or lower `rate` in the robot file"
    if latency > SLOW_LATENCY:
        remedy = (
            f"Each exchange waits {latency * 1000:.0f} ms, which points to the adapter's latency timer."
            " Write 1 to /sys/bus/usb-serial/devices/ttyUSB*/latency_timer"
        )
    return [
        f"The bus cannot keep the loop's rate: a tick takes {total * 1000:.0f} ms of {budget * 1000:.0f}. {remedy}."
    ]


def _usual_seconds(group: Group, ids: Sequence[int], names: Sequence[str], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.monotonic()
        group.read(ids, names)
        times.append(time.monotonic() - started)
    return statistics.quantiles(times, n=4, method="inclusive")[0]  # lost replies are not the bus's speed


def _check(group: Group, joint: Joint, number: int | None) -> Iterator[str]:
    if number is not None and number != joint.model.number:
        model = model_by_number(number)
        found = model.name if model else f"model {number}"
        yield f"the robot file says {joint.model.name}, but the bus has {found}. Correct the file, or fit that servo."
        return
    registers = None if number is None else group.read([joint.id], group.table.registers).get(joint.id)
    if registers is None:
        yield (
            f"no answer at {group.wire.port.baud} baud in protocol {group.wire.protocol}."
            " Check power and cables, run `bench scan`, or name what is missing with --absent."
        )
        return
    faults = group.faults(joint.id, registers.error) or Fault(0)
    if faults or (group.table.goal_enables_torque and registers["torque_limit"] == 0):
        words = " and ".join((faults or Fault.SHUTDOWN).words)
        yield f"the servo reports {words}. Remove the cause, then turn the power off and on."
    yield from _check_settings(joint, registers)
    yield from _check_calibration(joint, registers)


def _check_settings(joint: Joint, registers: Registers) -> Iterator[str]:
    model, values = joint.model, registers.values
    if values.get("operating_mode") != joint.table.position_mode or registers["max_position"] == 0:
        yield "the servo is not in position mode. Set its operating mode."
    if values.get("drive_mode", 0) & (TIME_BASED_PROFILE | TORQUE_ON_BY_GOAL):
        yield "Drive Mode has bit 2 or 3 set, which changes how goals are obeyed. Clear them."
    if values.get("startup", 0) & TORQUE_ON_AT_BOOT:
        yield "the servo turns its torque on at boot. Clear bit 0 of Startup Configuration."
    volts = registers["voltage"] / 10
    if not model.min_voltage <= volts <= model.max_voltage * FULL_BATTERY:
        side = "below" if volts < model.min_voltage else "above"
        yield f"the supply is {side} the {model.min_voltage:g} to {model.max_voltage:g} V it needs. Check the battery."


def _check_calibration(joint: Joint, registers: Registers) -> Iterator[str]:
    mounting = joint.mounting
    settings = registers.values.get("homing_offset", 0), registers.values.get("drive_mode", 0) & 1
    if settings != (mounting.homing_offset, mounting.drive_mode & 1):
        yield "its homing offset or direction has changed since calibration. Run `bench zero` again."
        return
    ends = sorted(joint.ticks(angle) for angle in (mounting.lower, mounting.upper))
    if registers["max_position"] and (ends[0] < registers["min_position"] or ends[1] > registers["max_position"]):
        yield (
            "the joint's range crosses the encoder's seam or the servo's position limits."
            " Refit the horn nearer the middle of its travel, or narrow the range."
        )
    angle = joint.angle(registers["position"])
    if not mounting.lower - POSE_MARGIN <= angle <= mounting.upper + POSE_MARGIN:
        yield (
            f"it reads {math.degrees(angle):.0f}deg, far outside its range."
            " Move it into range by hand, or run `bench zero` again if it is there already."
        )
    elif not mounting.resting[0] - REST_MARGIN <= angle <= mounting.resting[1] + REST_MARGIN:
        yield (
            f"it reads {math.degrees(angle):.0f}deg, far from its rest pose."
            " Lay the robot down at rest, or run `bench zero` again if it lies so already."
        )
