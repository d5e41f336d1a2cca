"""`gaitkeeper recover`: find a gait for a damaged robot."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.output import Result, reports, say

if TYPE_CHECKING:
    from robot_runtime.recovery.tasks import Task
    from robot_runtime.recovery.trials import Trial


def trial_printer(task: "Task") -> Callable[["Trial"], None]:
    numbers = count(1)

    def print_trial(trial: "Trial") -> None:
        walk, expected = trial.walk, trial.proposal.expected
        outcome = task.describe_walk(walk)
        outcome = f"void, because {walk.void}" if walk.void else outcome
        hope = "" if expected is None else f" (expected {task.describe(expected)})"
        say(f"  trial {next(numbers):2}, {trial.proposal.origin}: {outcome}{hope}")

    return print_trial


@click.command()
@options.robot
@click.option("--repertoire", "repertoire_name", metavar="FILE", help="Default: the robot's own.")
@options.gait
@options.damage
@click.option("--method", default="default", metavar="NAME", help=options.METHOD_HELP)
@click.option("--target", type=(float, float), metavar="X Y", help="For an arm: where its tip should go, in metres.")
@click.option("--max-trials", type=click.IntRange(1, 1000), default=20, show_default=True, help="The most to try.")
@click.option("--no-stop", is_flag=True, help="Use all the trials, even after a good gait is found.")
@click.option("--out", type=options.FILE, help="Save the gait found, for `run --gait`.")
@click.option("--report", type=options.FILE, help="Write an HTML report.")
@options.pause
@options.rig
@reports
def recover(
    robot_name: str,
    repertoire_name: str | None,
    gait_path: Path | None,
    damage: tuple[str, ...],
    method: str,
    target: tuple[float, float] | None,
    max_trials: int,
    no_stop: bool,
    out: Path | None,
    report: Path | None,
    pause: bool,
    **connection: Any,
) -> Result:
    """Find a gait that works on a damaged robot, in a few trials.

    All damage is there from the start. The robot keeps its present gait unless a new one is clearly better.

    Example: gaitkeeper recover hexapod --damage remove:leg2 --out limp.yaml
    """
    import gaitkeeper as gk
    from robot_runtime.recovery.tasks import task_for
    from robot_runtime.storage.files import check_outputs

    force = connection["force"]
    check_outputs([out, report, connection["log"]], force)
    robot = gk.load_robot(robot_name, connection["calibration"], connection["profile"])
    repertoire = gk.load_repertoire(robot, repertoire_name)
    gait, task = gk.load_gait(robot, gait_path) if gait_path or robot.settings.gait else None, task_for(robot, target)
    with gk.connect(robot, **prompts.for_rig(pause), **connection) as rig:
        for spec in damage:
            rig.damage(spec)
        settings = method, max_trials, not no_stop, trial_printer(task), target, connection["seed"]
        # Someone who puts the robot back for each trial has no room for a longer walk.
        recovery = gk.recover(rig, repertoire, gait, *settings, repertoire.header.trial_seconds if pause else None)

    result = recovery.summary()
    if recovery.diagnosis:
        say(f"Diagnosis: {recovery.diagnosis}.")
    say(recovery.describe(), "bold")
    if out:
        recovery.gait.save(out, force)
        say(f"Gait: {out}")
    if report:
        gk.write_report(report, recovery, force=force)
        say(f"Report: {report}")
    return result | {"out": out and str(out), "report": report and str(report)}
