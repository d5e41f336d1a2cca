"""Commands in which a person moves limp joints. They only read the servos."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from firmware_bridge.errors import BadInput, RunFailed, unknown
from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.bench import common
from gaitkeeper.cli.output import Result, reports, say

if TYPE_CHECKING:
    from calibration.by_hand import Encoders, End


@click.command("map")
@options.robot
@common.bus
@common.bauds
@click.option("--assign", multiple=True, metavar="JOINT=ID", help="A joint whose id you know. May be repeated.")
@click.option("--out", type=options.FILE, required=True, help="The robot file to write.")
@options.force
@reports
def map_(
    robot_name: str,
    port: str | None,
    profile: Path | None,
    bauds: tuple[int, ...],
    assign: tuple[str, ...],
    out: Path,
    force: bool,
) -> Result:
    """Find which servo is in which joint by moving each, and write a robot file. It resumes where it stopped.

    Example: gaitkeeper bench map my_robot.urdf --port /dev/ttyUSB0 --out my_robot.yaml
    """
    from calibration.by_hand import Encoders
    from calibration.mapping import Mapping
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.export import export_yaml
    from robot_runtime.storage.files import check_writable, write_text

    robot = load_robot(robot_name)
    check_writable(out, force)
    mapping = Mapping(robot, out.with_name(out.name + ".checkpoint"))
    with common.open_port(port, profile) as bus:
        encoders = Encoders(bus, {str(found.id): found for found in common.scan_bus(bus, bauds)})
        if len(encoders.servos) < len(robot.joints):
            raise RunFailed(f"{len(encoders.servos)} servos answer, for {len(robot.joints)} joints. Run `bench scan`.")
        for joint, _, number in (item.rpartition("=") for item in assign):
            if joint not in robot.joints:
                raise unknown("joint", joint, robot.joints)
            if number not in encoders.servos:
                raise unknown("id", number, encoders.servos)
            mapping.assign(joint, int(number))
        if waiting := [joint for joint in robot.joints if joint not in mapping.ids]:
            encoders.require_limp()
            common.show_guide(robot)
        for joint in waiting:
            mapping.assign(joint, _moved_servo(encoders, joint, list(mapping.ids.values())))
            say(f"{joint} is id {mapping.ids[joint]}.")
    write_text(out, export_yaml(mapping.finish(encoders.servos)), force)
    mapping.forget()
    say(f"Wrote {out}", "bold")
    return {"out": str(out), "ids": mapping.ids}


def _moved_servo(encoders: "Encoders", joint: str, taken: list[int]) -> int:
    from calibration.by_hand import the_one_moved

    def turns() -> list[tuple[str, str]]:
        return [(name, f"{math.degrees(angle):.0f}deg") for name, angle in encoders.turned(before).items()]

    while True:
        before = encoders.read()
        prompts.watch(f"Turn {joint} by hand, and leave it there.", ("id", "turned"), turns)
        moved = the_one_moved(encoders.turned(before))
        if moved and int(moved) not in taken:
            return int(moved)
        say(
            f"Id {moved} belongs to another joint." if moved else "Move that joint alone, by 10 degrees or more.",
            "yellow",
        )


@click.command()
@options.robot
@common.bus
@common.bauds
@common.joints
@options.absent
@click.option("--yes", is_flag=True, help="Take the present pose as zero, without asking.")
@click.option("--out", type=options.FILE, required=True, help="The calibration file. With --joint, it is updated.")
@options.force
@reports
def zero(
    robot_name: str, bauds: tuple[int, ...], targets: tuple[str, ...], yes: bool, out: Path, force: bool, **bus: Any
) -> Result:
    """Record where each joint's zero is.

    Example: gaitkeeper bench zero spider --port /dev/ttyUSB0 --out spider_calibration.yaml
    """
    from calibration.by_hand import Encoders
    from calibration.zeroing import find_servos, zero_calibration
    from firmware_bridge.dynamixel.port import is_pseudo_terminal
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.profile import Profile
    from robot_runtime.description.calibration import Calibration
    from robot_runtime.storage.files import check_writable

    robot = load_robot(robot_name)
    earlier = Calibration.load(out, robot) if targets and out.exists() else None
    check_writable(out, force or bool(earlier))
    if not (yes or sys.stdin.isatty()):
        raise BadInput("There is no terminal to ask at. Put the robot in its zero pose first, and add --yes.")
    absent = Profile.merge(bus["profile"], absent=bus["absent"]).absent
    servos = [robot.servos[joint] for joint in common.chosen_joints(robot, targets, absent)]
    with common.open_port(bus["port"], bus["profile"]) as port:
        found = find_servos(port, servos, [earlier.baud] if earlier else bauds)
        if not yes:
            encoders = Encoders(port, found)
            encoders.require_limp()
            common.show_guide(robot)
            prompts.watch("Hold the zero pose.", ("joint", "ticks"), lambda: list(encoders.read().items()))
            found = find_servos(port, servos, [port.baud])
        calibration = zero_calibration(robot, found, is_pseudo_terminal(port.path))
    if earlier:
        calibration = earlier.model_copy(update={"joints": earlier.joints | calibration.joints})
    calibration.save(out, force or bool(earlier))
    say(f"Wrote the zeros of {len(found)} joints to {out}. Until `bench check`, the robot moves at a quarter size.")
    return {"out": str(out), "zeros": {name: joint.zero for name, joint in calibration.joints.items()}}


@click.command("range")
@options.robot
@common.bus
@options.calibration
@common.joints
@click.option("--end", type=click.Choice(["upper", "lower"]), help="The joints are at this end now. Ask nothing.")
@reports
def range_(robot_name: str, targets: tuple[str, ...], end: "End | None", **bus: Any) -> Result:
    """Record each joint's two ends, which also give its direction. It resumes where it stopped.

    Example: gaitkeeper bench range spider --port /dev/ttyUSB0 --calibration spider_calibration.yaml
    """
    from calibration.by_hand import Encoders, with_end
    from calibration.zeroing import find_servos
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.profile import Profile
    from gaitkeeper.report.guide import positive_way
    from robot_runtime.description.calibration import Calibration

    robot = load_robot(robot_name)
    path = common.calibration_path(Profile.merge(bus["profile"], calibration=bus["calibration"]))
    calibration = Calibration.load(path, robot)
    joints = [
        joint for joint in common.chosen_joints(robot, targets) if targets or robot.joints[joint] in calibration.joints
    ]
    for name in (robot.joints[joint] for joint in joints if robot.joints[joint] not in calibration.joints):
        raise BadInput(f"{name} has no zero yet. Run `bench zero --joint {name}`.")

    def angles() -> list[tuple[object, ...]]:
        return [
            (name, count, f"{math.degrees(calibration.joints[name].angle(count)):.0f}deg")
            for name, count in encoders.read().items()
        ]

    with common.open_port(bus["port"], bus["profile"]) as port:
        encoders = Encoders(port, find_servos(port, [robot.servos[joint] for joint in joints], [calibration.baud]))
        if not end:
            encoders.require_limp()
            common.show_guide(robot)
        for joint, name in ((joint, robot.joints[joint]) for joint in joints):
            if not (end or targets) and calibration.joints[name].measured_range:
                continue
            calibration = calibration if end else calibration.with_joint(name, ends={})
            sides: list[End] = [end] if end else ["upper", "lower"]
            for side in sides:
                if not end:
                    way = positive_way(robot, joint, 1 if side == "upper" else -1)
                    prompts.watch(f"Move {name} {way}, to its {side} end.", ("joint", "ticks", "angle"), angles)
                calibration = with_end(calibration, robot, name, side, encoders.read()[name])
            calibration.save(path, force=True)
    measured = {name: joint for name, joint in calibration.joints.items() if joint.measured_range}
    if end:
        say(f"Recorded the {end} end of {len(joints)} joints.")
    say(f"{path} has both ends of {len(measured)} of {len(robot.joints)} joints.", "bold")
    return {
        "ranges": {name: joint.measured_range for name, joint in measured.items()},
        "directions": {name: joint.direction for name, joint in measured.items()},
    }
