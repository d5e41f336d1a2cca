"""`gaitkeeper recover`: find a gait for a damaged robot."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.output import Result, reports, say

if TYPE_CHECKING:
    from robot_runtime.recovery.procedure import Trial
    from robot_runtime.recovery.tasks import Task


def trial_printer(task: "Task") -> Callable[["Trial"], None]:
    numbers = count(1)

    def print_trial(trial: "Trial") -> None:
        walk, expected = trial.walk, trial.proposal.expected
        outcome = walk.stopped_by.message if walk.stopped_by else task.describe(trial.score)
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

    All damage is there from the start. The robot's present gait is walked once for comparison.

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
        recovery = gk.recover(rig, repertoire, gait, *settings)

    result = recovery.summary()
    if recovery.diagnosis:
        say(f"It felt like: {recovery.diagnosis}.")
    before, after = (task.describe(task.score(walk)) for walk in (recovery.damaged, recovery.recovered))
    say(f"The gait found: {after}. The gait it had: {before}.", "bold")
    if out:
        recovery.gait.save(out, force)
        say(f"Gait: {out}")
    if report:
        gk.write_report(report, recovery, force=force)
        say(f"Report: {report}")
    return result | {"out": out and str(out), "report": report and str(report)}


@click.command(context_settings={"ignore_unknown_options": True})  # so that X and Y may be negative
@options.robot
@click.argument("x", type=float)
@click.argument("y", type=float)
@click.option("--repertoire", "steps", metavar="FILE", help="Built with --descriptor xy. Default: the robot's own.")
@options.damage
@click.option("--tolerance", type=options.Positive(10), default=0.2, show_default=True, help="How near, in metres.")
@click.option("--max-actions", type=click.IntRange(1, 10_000), default=60, show_default=True, help="The most steps.")
@click.option("--no-learning", is_flag=True, help="Trust the repertoire, whatever happens.")
@options.rig
@reports
def goto(
    robot_name: str,
    x: float,
    y: float,
    steps: str | None,
    damage: tuple[str, ...],
    tolerance: float,
    max_actions: int,
    no_learning: bool,
    **connection: Any,
) -> Result:
    """Walk to X metres forward and Y metres left, even when damaged.

    Example: gaitkeeper goto hexapod 1.5 -1 --damage remove:leg2
    """
    import gaitkeeper as gk

    def show(place: complex) -> None:
        say(f"  at {place.real:5.2f}, {place.imag:5.2f}: {abs(complex(x, y) - place):.2f} m to go")

    robot = gk.load_robot(robot_name, connection["calibration"], connection["profile"])
    repertoire = gk.load_steps(robot, steps)
    with gk.connect(robot, **prompts.for_rig(), **connection) as rig:
        for spec in damage:
            rig.damage(spec)
        result = gk.goto(rig, repertoire, x, y, tolerance, max_actions, not no_learning, show).summary()
    if not result["reached"]:
        return result | {
            "error": f"Still {result['distance']:.2f} m away after {max_actions} steps. Raise --max-actions."
        }
    say(f"Arrived in {result['actions']} steps.", "bold")
    return result
