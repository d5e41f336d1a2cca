"""Commands about servos, whatever they are mounted in."""

from pathlib import Path

import click

from firmware_bridge.errors import BadInput
from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.bench import common
from gaitkeeper.cli.output import Result, reports, say, table

backup = click.option(
    "--backup", type=options.FILE, default="servo-backup.yaml", show_default=True, help="Old settings, and progress."
)


@click.command()
@common.bus
@common.bauds
@click.option("--robot", "robot_name", metavar="ROBOT", help="Explain how the bus differs from this robot.")
@reports
def scan(port: str | None, profile: Path | None, bauds: tuple[int, ...], robot_name: str | None) -> Result:
    """List the servos on a bus, at any baud rate and in either protocol. It only reads.

    Example: gaitkeeper bench scan --robot hexapod
    """
    from calibration.troubleshooting import explain
    from gaitkeeper.catalogue import load_robot

    robot = load_robot(robot_name) if robot_name else None
    with common.open_port(port, profile) as bus:
        answers = list(common.scan_bus(bus, bauds))
        problems = list(explain(bus, answers, robot))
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
        for found in answers
    ]
    result: Result = {"port": bus.path, "servos": servos, "problems": problems}
    if servos:
        say(bus.path, "bold")
        rows = [
            list((servo | {"faults": ", ".join(found.faults.words)}).values())
            for servo, found in zip(servos, answers, strict=True)
        ]
        table(("id", "model", "baud", "protocol", "ticks", "torque", "volts", "°C", "faults"), rows)
    if problems and (robot or not servos):
        return result | {"error": "\n".join(problems)}
    for problem in problems:
        say(problem, "yellow")
    return result


@click.command()
@click.argument("robot_name", metavar="[ROBOT]", required=False)
@common.bus
@common.joints
@click.option("--id", "number", type=click.IntRange(0, 252), help="With no ROBOT: the id for the one servo connected.")
@click.option("--baud", type=click.IntRange(1200, 12_000_000), default=1_000_000, show_default=True, help="To set.")
@backup
@click.option("--yes", is_flag=True, help="Do the next servo, which is connected now, and ask nothing.")
@reports
def ids(
    robot_name: str | None,
    port: str | None,
    profile: Path | None,
    targets: tuple[str, ...],
    number: int | None,
    baud: int,
    backup: Path,
    yes: bool,
) -> Result:
    """Give new servos their ids, baud rate and no return delay, one at a time. It resumes where it stopped.

    Example: gaitkeeper bench ids hexapod --port /dev/ttyUSB0
    """
    from calibration.numbering import Address, Numbering
    from gaitkeeper.catalogue import load_robot

    if (robot_name is None) == (number is None):
        raise BadInput("Give either a ROBOT, whose file has the ids, or one --id.")
    wanted: list[tuple[str, int, str | None]] = [(f"id {number}", number or 0, None)]
    if robot_name:
        robot = load_robot(robot_name)
        servos = (robot.servos[joint] for joint in common.chosen_joints(robot, targets))
        wanted = [(servo.joint, servo.id, servo.model.name) for servo in servos]
    assigned = {}
    with common.open_port(port, profile) as bus:
        numbering, again = Numbering(bus, backup), bool(targets or not robot_name)
        waiting = [job for job in wanted if again or not numbering.is_done(job[0], Address(id=job[1], baud=baud))]
        for name, servo_id, model in waiting[: 1 if yes else None]:
            if not yes:
                prompts.wait(f"Connect only the servo for {name}.")
            numbering.assign(name, Address(id=servo_id, baud=baud), model)
            assigned[name] = servo_id
            say(f"{name} is now id {servo_id}, at {baud} baud. Write that on its case.")
    remaining = [job[0] for job in waiting[len(assigned) :]]
    say(f"Next: {remaining[0]}." if remaining else f"All done. The old settings are in {backup}.", "bold")
    return {"assigned": assigned, "remaining": remaining, "backup": str(backup)}


@click.command()
@click.argument("name", metavar="JOINT")
@common.bus
@backup
@reports
def restore(name: str, port: str | None, profile: Path | None, backup: Path) -> Result:
    """Give one servo back the settings that it had before `bench ids`.

    Example: gaitkeeper bench restore leg0_knee --port /dev/ttyUSB0
    """
    from calibration.numbering import Numbering

    with common.open_port(port, profile) as bus:
        address = Numbering(bus, backup).restore(name)
    say(f"{name} is id {address.id} again, at {address.baud} baud.")
    return dict(address)


@click.command()
@common.bus
@common.bauds
@reports
def release(port: str | None, profile: Path | None, bauds: tuple[int, ...]) -> Result:
    """Turn off the torque of every servo on a bus, as after a crash. The robot will drop.

    Example: gaitkeeper release --port /dev/ttyUSB0
    """
    from calibration.troubleshooting import NOTHING_FOUND
    from firmware_bridge.dynamixel import scan

    with common.open_port(port, profile) as bus:
        outcomes = [(found.id, scan.release(bus, found)) for found in common.scan_bus(bus, bauds)]
    released, unconfirmed = ([servo for servo, off in outcomes if off == wanted] for wanted in (True, False))
    result: Result = {"released": released, "unconfirmed": unconfirmed}
    say(f"Released {len(released)} servos.")
    if unconfirmed or not released:
        result["error"] = (
            f"Torque-off is unconfirmed for ids {unconfirmed}. Cut the power." if unconfirmed else NOTHING_FOUND
        )
    return result
