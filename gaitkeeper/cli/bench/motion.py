"""Commands that move one joint at a time, with the robot on a stand."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from firmware_bridge.errors import BadInput
from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.bench import common
from gaitkeeper.cli.output import Result, progress, reports, say

if TYPE_CHECKING:
    from gaitkeeper.profile import Profile
    from robot_runtime.control.rig import Rig
    from robot_runtime.description.robot import Robot

_options = options.together(options.robot, common.bus, options.calibration, options.absent, common.joints)


def _settings(bus: dict[str, Any]) -> "Profile":
    from gaitkeeper.profile import Profile

    settings = Profile.merge(bus.pop("profile"), **bus).model_copy(update={"pose": None})
    common.calibration_path(settings)
    return settings


@contextmanager
def _rig(robot: "Robot", settings: "Profile") -> Iterator["Rig"]:
    """On a stand there is nothing to lie down on, and a reversed joint must not be sent far. So it only releases."""
    from gaitkeeper.connection import connect

    with connect(robot, "dynamixel", is_at_bench=True, **settings.model_dump(exclude={"format", "backend"})) as rig:
        try:
            yield rig
        finally:
            if rig.loop.powered:
                rig.release()


@click.command()
@_options
@click.option("--yes", is_flag=True, help="The robot is on its stand, and I vouch for every joint's direction.")
@reports
def check(robot_name: str, targets: tuple[str, ...], yes: bool, **bus: Any) -> Result:
    """Move each joint gently, to find stiff, loose, hot, reversed and swapped servos. Put the robot on a stand.

    Example: gaitkeeper bench check spider --port /dev/ttyUSB0 --calibration spider_calibration.yaml
    """
    from calibration.checking import Finding
    from calibration.examination import Examination
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.report.guide import positive_way

    def ask(joint: int) -> str:
        question = f"Did {robot.joints[joint]} move {positive_way(robot, joint)} first?"
        question += " yes, reversed, again, or the joint that moved"
        while (answer := prompts.ask(question).strip()) not in robot.joints and answer.lower() not in ANSWERS:
            say("Answer with one of those.", "yellow")
        return answer if answer in robot.joints else ANSWERS[answer.lower()]

    def tell(finding: Finding) -> None:
        say(f"{finding.joint} is {finding.kind}: it {finding.message}.", "yellow")

    robot, settings = load_robot(robot_name), _settings(bus)
    joints = common.chosen_joints(robot, targets, settings.absent)
    if not yes:
        common.show_guide(robot)
        prompts.wait("Put the robot on a stand, near its zero pose, with its legs free.")
    exam = Examination(robot, common.calibration_path(settings), lambda: _rig(robot, settings), tell)
    with progress("Joints", len(joints)) as update:
        for done, joint in enumerate(exam.run(joints, None if yes else ask, ask_again=bool(targets)), 1):
            update(done, robot.joints[joint])
    say(f"The bus loses {exam.bus['loss_rate']:.1%} of replies, and can hold {exam.bus['max_rate']:.0f} Hz.")
    unconfirmed = [name for name, joint in exam.calibration.joints.items() if not joint.confirmed]
    say(f"Still to confirm: {', '.join(unconfirmed)}." if unconfirmed else "Every joint is confirmed.", "bold")
    result = exam.bus | {"findings": [vars(finding) for finding in exam.findings], "unconfirmed": unconfirmed}
    faulty = dict.fromkeys(finding.joint for finding in exam.findings if finding.kind != "reversed")
    return result | ({"error": f"See to {', '.join(faulty)}, then check again."} if faulty else {})


ANSWERS = {"y": "yes", "yes": "yes", "r": "reversed", "reversed": "reversed", "a": "again", "again": "again"}


@click.command()
@_options
@click.option("--out", type=options.FILE, required=True, help="The folder for the runs. Those already there are kept.")
@click.option("--yes", is_flag=True, help="The robot is on its stand. Ask nothing.")
@reports
def record(robot_name: str, targets: tuple[str, ...], out: Path, yes: bool, **bus: Any) -> Result:
    """Record runs for `bench identify`, by default of the first leg. Put the robot on a stand.

    Example: gaitkeeper bench record spider --profile spider_profile.yaml --out runs
    """
    from calibration import recording
    from gaitkeeper.catalogue import load_robot
    from robot_runtime.storage.files import check_writable

    robot, settings = load_robot(robot_name), _settings(bus)
    joints = common.chosen_joints(
        robot, targets or [robot.joints[joint] for joint in recording.usual_joints(robot)], settings.absent
    )
    paths = {
        (joint, motion): recording.log_path(out, robot, joint, motion)
        for joint in joints
        for motion in recording.MOTIONS
    }
    if jobs := [job for job, path in paths.items() if not path.exists()]:
        check_writable(paths[jobs[0]], False)
        if not yes:
            prompts.wait("Put the robot on a stand, with its legs free, and stand clear.")
        with _rig(robot, settings) as rig, progress("Runs", len(jobs)) as update:
            if rig.handling.size < 1:
                raise BadInput(
                    "These motions are large, so directions and ranges must be sure. Run `bench check` first."
                )
            for done, path in enumerate(recording.record(rig, out, jobs, "dynamixel"), 1):
                update(done, path.name)
    say(f"{out} has {len(paths)} runs, {len(jobs)} of them new.", "bold")
    return {"runs": [str(path) for path in paths.values()], "recorded": len(jobs)}
