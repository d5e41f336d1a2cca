"""`gaitkeeper report`: a page from a log."""

from pathlib import Path

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, reports, say


@click.command()
@click.argument("path", metavar="LOG", type=options.FILE)
@click.option("--out", type=options.FILE, help="The page to write. Default: beside the log.")
@click.option("--replay", is_flag=True, help="Play the log's goals in simulation, and plot both.")
@click.option("--backend", type=click.Choice(["twin", "batch"]), default="twin", help="The engine for --replay.")
@click.option("--robot", "robot_name", metavar="ROBOT", help="Default: the robot as the log describes it.")
@options.calibration
@click.option("--start", type=float, metavar="SECONDS", help="Where the close-up begins. Default: the first step.")
@options.force
@reports
def report(
    path: Path,
    out: Path | None,
    replay: bool,
    backend: str,
    robot_name: str | None,
    calibration: Path | None,
    start: float | None,
    force: bool,
) -> Result:
    """Write an HTML report of any log, even one cut short.

    Example: gaitkeeper report walk.mcap --replay
    """
    from gaitkeeper.catalogue import load_robot
    from gaitkeeper.profile import Profile
    from gaitkeeper.report.log import write_log_report
    from robot_runtime.logs.reader import read_log
    from robot_runtime.storage.files import check_outputs

    log = read_log(path)
    out = out or path.with_suffix(".html")
    check_outputs([out], force and out.resolve() != path.resolve())
    robot = log.robot(load_robot(robot_name) if robot_name else None)
    robot = Profile(calibration=calibration).calibrated(robot)
    summary = write_log_report(out, log, robot, backend if replay else None, start, force)
    say(f"Report: {out}", "bold")
    return summary | {"report": str(out)}
