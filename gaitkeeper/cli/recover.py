"""`gaitkeeper recover`: find a gait for a damaged robot."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, put_back_prompt, reports, say

if TYPE_CHECKING:
    from robot_runtime.recovery.procedure import Trial


def trial_printer() -> Callable[["Trial"], None]:
    numbers = count(1)

    def print_trial(trial: "Trial") -> None:
        outcome = trial.walk.stopped_by.message if trial.walk.stopped_by else f"walked {trial.speed:6.3f} m/s"
        outcome = f"void, because {trial.walk.void}" if trial.walk.void else outcome
        say(f"  trial {next(numbers):2}: cell {trial.cell:5}, expected {trial.expected:.3f}, {outcome}")

    return print_trial


@click.command()
@options.robot
@click.option("--repertoire", "repertoire_name", metavar="FILE", help="Default: the robot's own.")
@options.gait
@options.damage
@click.option("--method", default="default", show_default=True, metavar="default|ite", help="How to choose trials.")
@click.option("--max-trials", type=click.IntRange(1, 1000), default=20, show_default=True, help="The most to try.")
@click.option("--no-stop", is_flag=True, help="Use all the trials, even after a good gait is found.")
@click.option("--out", type=options.FILE, help="Save the gait found, for `run --gait`.")
@click.option("--report", type=options.FILE, help="Write an HTML report.")
@options.rig
@reports
def recover(
    robot_name: str,
    repertoire_name: str | None,
    gait_path: Path | None,
    damage: tuple[str, ...],
    method: str,
    max_trials: int,
    no_stop: bool,
    out: Path | None,
    report: Path | None,
    **connection: Any,
) -> Result:
    """Find a gait that works on a damaged robot, in a few trials.

    All damage is there from the start. The robot's present gait is walked once for comparison.

    Example: gaitkeeper recover hexapod --damage remove:leg2 --out limp.yaml
    """
    import gaitkeeper as gk
    from robot_runtime.storage.files import check_outputs

    force = connection["force"]
    check_outputs([out, report, connection["log"]], force)
    robot = gk.load_robot(robot_name)
    repertoire = gk.load_repertoire(robot, repertoire_name)
    if gait_path is None and robot.settings.gait is None:
        gait = repertoire.gait(repertoire.best_cell)
    else:
        gait = gk.load_gait(robot, gait_path)
    with gk.connect(robot, put_back=put_back_prompt(), **connection) as rig:
        for spec in damage:
            rig.damage(spec)
        recovery = gk.recover(rig, repertoire, gait, method, max_trials, not no_stop, trial_printer())

    result = recovery.summary()
    before, after = result["damaged_speed"], result["recovered_speed"]
    say(f"The gait found walks at {after:.3f} m/s. The gait it had walks at {before:.3f} m/s.", "bold")
    if out:
        recovery.gait.save(out, force)
        say(f"Gait: {out}")
    if report:
        gk.write_report(report, recovery, force=force)
        say(f"Report: {report}")
    return result | {"out": out and str(out), "report": report and str(report)}
