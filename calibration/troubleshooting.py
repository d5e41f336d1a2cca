"""Finds the adapter, and says why servos are missing from its bus."""

from collections.abc import Iterator, Sequence

from serial.tools.list_ports import comports

from firmware_bridge.dynamixel.port import Port
from firmware_bridge.dynamixel.scan import COMMON_BAUDS, Found, talks_over_itself
from firmware_bridge.dynamixel.wire import Wire
from firmware_bridge.errors import BadInput
from robot_runtime.description.robot import Robot

ADAPTER_MAKERS = (0x0403, 0x2F5D, 0x1A86, 0x10C4)  # FTDI, ROBOTIS, WCH and Silicon Labs
NOTHING_FOUND = "No servo answers at any rate. Check that the servos have power, and the cable from the adapter."


def find_adapter() -> str:
    adapters = [port.device for port in comports() if port.vid in ADAPTER_MAKERS]
    if len(adapters) != 1:
        cause = (
            f"There are several USB serial adapters: {', '.join(adapters)}" if adapters else "No adapter is plugged in"
        )
        raise BadInput(f"{cause}. Name the bus with --port, or with a --profile.")
    return adapters[0]


def explain(port: Port, found: Sequence[Found], robot: Robot | None = None) -> Iterator[str]:
    """Each likely cause of trouble, with its remedy. Without a robot, only id 1 is expected."""
    seen, rates = {servo.id for servo in found}, sorted({servo.baud for servo in found})
    missing = {servo.id for servo in robot.servos if servo.id not in seen} if robot else {1} - seen
    shared = [servo for servo in sorted(missing) if is_shared(port, servo, rates or COMMON_BAUDS[:2])]
    for servo in shared:
        yield f"Several servos share id {servo}. Connect them one at a time, and run `bench ids`."
    if not (found or shared):
        yield NOTHING_FOUND
    for rate in sorted(rates, key=lambda rate: sum(servo.baud == rate for servo in found))[:-1]:
        ids = ", ".join(str(servo.id) for servo in found if servo.baud == rate)
        yield f"Unlike the rest, these ids run at {rate} baud: {ids}. Set them with `bench ids`."
    if robot and found:
        yield from _breaks(robot, missing.difference(shared))
        models = {servo.id: servo.model_name for servo in found}
        for joint in (joint for joint in robot.servos if models.get(joint.id, joint.model.name) != joint.model.name):
            yield f"{joint.joint} should be {joint.model.name}, not {models[joint.id]}. Run `bench map`."


def is_shared(port: Port, servo: int, rates: Sequence[int]) -> bool:
    return any(
        port.set_baud(rate) and talks_over_itself(Wire(port, protocol), servo) for rate in rates for protocol in (2, 1)
    )


def _breaks(robot: Robot, missing: set[int]) -> Iterator[str]:
    """Cables run outwards along each limb, so a break silences all that lies beyond it."""
    gone = [servo.id in missing for servo in robot.servos]
    parents = [link - 1 for link in robot.body.parents]
    names = [f"{servo.joint} (id {servo.id})" for servo in robot.servos]
    first = gone.index(True) if any(gone) else 0
    if first and all(gone[first:]) and len({servo.leg for servo in robot.servos[first:]}) > 1:
        yield f"Nothing answers after {names[first - 1]}. The chain is probably broken there: check the next cable."
        return
    for joint in (joint for joint, parent in enumerate(parents) if gone[joint] and not (parent >= 0 and gone[parent])):
        beyond = [gone[child] for child, parent in enumerate(parents) if parent == joint]
        if all(beyond):
            source = names[parents[joint]] if parents[joint] >= 0 else "the hub"
            silent = f"{names[joint]} and all beyond it are" if beyond else f"{names[joint]} is"
            yield f"{silent} silent. The chain is probably broken after {source}."
        else:
            yield f"{names[joint]} is silent, though servos beyond it answer. It is dead, or has another id."
