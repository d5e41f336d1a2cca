"""`gaitkeeper bench` and `gaitkeeper release`: work on a bus without walking."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from firmware_bridge.errors import BadInput
from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, progress, reports, say, table

if TYPE_CHECKING:
    from firmware_bridge.dynamixel.port import Port
    from firmware_bridge.dynamixel.scan import Found

baud = click.option("--baud", "bauds", type=click.IntRange(1200, 12_000_000), multiple=True, help="Try only this rate.")
NOTHING_FOUND = "No servo answers at any rate. Check that the servos have power, and the cable from the adapter."


@contextmanager
def _open(path: str | None, profile: Path | None) -> Iterator["Port"]:
    from firmware_bridge.dynamixel.port import Port
    from gaitkeeper.profile import Profile

    path = Profile.merge(profile, port=path).port
    if not path:
        raise BadInput("Name the bus with --port, such as /dev/ttyUSB0, or with a --profile.")
    with closing(Port(path, 57_600)) as port:
        yield port


def _scan(port: "Port", bauds: tuple[int, ...]) -> Iterator["Found"]:
    from firmware_bridge.dynamixel.scan import all_bauds, scan

    rates = list(bauds) or all_bauds()
    with progress("Baud rates", len(rates)) as update:
        yield from scan(port, bauds, on_baud=lambda rate: update(rates.index(rate), f"trying {rate}"))


@click.group()
def bench() -> None:
    """Set up real servos.

    Example: gaitkeeper bench scan --port /dev/ttyUSB0
    """


@bench.command()
@options.port
@options.profile
@baud
@reports
def scan(port: str | None, profile: Path | None, bauds: tuple[int, ...]) -> Result:
    """List the servos on a bus, at any baud rate and in either protocol. It only reads.

    Example: gaitkeeper bench scan --port /dev/ttyUSB0
    """
    with _open(port, profile) as bus:
        servos = [
            {
                "id": found.id,
                "model": found.model_name,
                "baud": found.baud,
                "protocol": found.protocol,
                "position_ticks": found.registers.get("position"),
                "torque": bool(found.registers.get("torque_enable")),
                "voltage": found.registers.get("voltage", 0) / 10 or None,
                "temperature": found.registers.get("temperature"),
                "faults": found.faults.words,
            }
            for found in _scan(bus, bauds)
        ]
    if not servos:
        return {"servos": [], "error": NOTHING_FOUND}
    table(list(servos[0]), [list(servo.values()) for servo in servos])
    return {"servos": servos}


@bench.command()
@options.robot
@options.port
@options.profile
@options.absent
@baud
@click.option("--yes", is_flag=True, help="Take the present pose as zero, without asking.")
@click.option("--out", type=options.FILE, required=True, help="The calibration file to write.")
@options.force
@reports
def zero(
    robot_name: str,
    port: str | None,
    profile: Path | None,
    absent: tuple[str, ...],
    bauds: tuple[int, ...],
    yes: bool,
    out: Path,
    force: bool,
) -> Result:
    """Record where each joint's zero is. It only reads the servos.

    Example: gaitkeeper bench zero spider --port /dev/ttyUSB0 --out spider_calibration.yaml
    """
    from calibration.zeroing import find_servos, zero_calibration
    from firmware_bridge.damage import select_all
    from firmware_bridge.dynamixel.port import is_pseudo_terminal
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.profile import Profile
    from robot_runtime.storage.files import check_writable

    robot = load_robot(robot_name)
    check_writable(out, force)
    if not (yes or sys.stdin.isatty()):
        raise BadInput("There is no terminal to ask at. Put the robot in its zero pose first, and add --yes.")
    gone = select_all(robot.servos, Profile.merge(profile, absent=absent).absent or ())
    servos = [servo for servo, is_gone in zip(robot.servos, gone, strict=True) if not is_gone]
    if not servos:
        raise BadInput("--absent names every joint, so nothing is left to calibrate.")
    with _open(port, profile) as bus:
        found = find_servos(bus, servos, bauds)
        if not yes:
            if any(servo.registers["torque_enable"] for servo in found.values()):
                return {
                    "error": "Torque is on, so the robot cannot be posed. Support it, then run `gaitkeeper release`."
                }
            click.confirm("Hold every joint at angle 0, as the robot's file defines it. Ready?", True, True, err=True)
            found = find_servos(bus, servos, [bus.baud])
        calibration = zero_calibration(robot, found, is_pseudo_terminal(bus.path))
    calibration.save(out, force)
    say(f"Wrote the zeros of {len(found)} joints to {out}. Until it is checked, the robot moves at a quarter size.")
    return {"out": str(out), "zeros": {name: joint.zero for name, joint in calibration.joints.items()}}


@click.command()
@options.port
@options.profile
@baud
@reports
def release(port: str | None, profile: Path | None, bauds: tuple[int, ...]) -> Result:
    """Turn off the torque of every servo on a bus, as after a crash. The robot will drop.

    Example: gaitkeeper release --port /dev/ttyUSB0
    """
    from firmware_bridge.dynamixel import scan

    with _open(port, profile) as bus:
        outcomes = [(found.id, scan.release(bus, found)) for found in _scan(bus, bauds)]
    released, unconfirmed = ([servo for servo, off in outcomes if off == wanted] for wanted in (True, False))
    result: Result = {"released": released, "unconfirmed": unconfirmed}
    say(f"Released {len(released)} servos.")
    if unconfirmed or not released:
        result["error"] = (
            f"Torque-off is unconfirmed for ids {unconfirmed}. Cut the power." if unconfirmed else NOTHING_FOUND
        )
    return result
