"""`gaitkeeper demo`: drive round a square, lose a leg, and finish on five."""

import shlex
from dataclasses import replace
from itertools import count
from pathlib import Path

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, reports, say
from gaitkeeper.cli.run import Narrator

CORNERS = ((3, 0), (3, 3), (0, 3), (0, 0))
DAMAGE, BREAKS_AT = "remove:leg1", 24  # seconds, by when the robot is on the second side
MEASURED_SECONDS = 20


@click.command()
@click.option("--out", type=options.FILE, help="Folder for the report. Default: a new one under gaitkeeper-demo/.")
@click.option("--backend", type=click.Choice(["twin", "batch"]), default="twin", show_default=True, help="The engine.")
@click.option("--gui", is_flag=True, help="Watch the twin in a window.")
@options.seed
@options.force
@reports
def demo(out: Path | None, backend: str, gui: bool, seed: int, force: bool) -> Result:
    """Watch a hexapod drive round a square, lose a leg on the way, and still get to every corner.

    Example: gaitkeeper demo --out my_demo
    """
    import gaitkeeper as gk
    from gaitkeeper.recovery import pose_problem
    from robot_runtime.driving.drive import Drive, Observers
    from robot_runtime.driving.pilots import Places
    from robot_runtime.storage.files import check_outputs

    out = out or _new_folder(Path("gaitkeeper-demo"))
    report, gait_path = out / "report.html", out / "recovered_gait.yaml"
    check_outputs([report, gait_path], force)
    robot = gk.load_robot("hexapod")
    tripod, recoveries = gk.load_gait(robot), list[gk.Recovery]()
    problem, pilot = (
        pose_problem(robot, gk.load_repertoire(robot), tripod, seed=seed),
        Places(CORNERS, 0.2, robot.period),
    )
    with gk.connect(robot, backend, seed=seed, gui=gui) as rig:
        say("1. Walk", "bold")
        intact = rig.trial(tripod, MEASURED_SECONDS, hold=True)
        say(f"  The hexapod's tripod gait holds its line for {intact}.")
        say("2. Drive round a square of 3 m", "bold")
        say(f"  After {BREAKS_AT} s its middle right leg comes off. Nobody tells the robot.")
        rig.start_trial()
        with Narrator(robot, None) as narrator:
            rig.loop.listeners.append(narrator)
            drive = Drive(rig, pilot, problem, Observers(on_recovered=recoveries.append))
            square = drive.run(tripod, 20 * BREAKS_AT, [f"{DAMAGE}@{BREAKS_AT}"])
            rig.loop.listeners.remove(narrator)
        if not (pilot.reached and recoveries):
            return {"error": f"The robot got to {pilot.passed} corners, and recovered {len(recoveries)} times."}
        say(f"  It has been to all four corners in {square.seconds:.0f} s.")
        say("3. Compare the gaits on five legs", "bold")
        damaged, recovered = (rig.trial(gait, MEASURED_SECONDS, hold=True) for gait in (tripod, recoveries[-1].gait))
    say(f"  The tripod walks for {damaged}.\n  The gait that it found walks for {recovered}.")
    recovery = replace(recoveries[-1], damaged=damaged, recovered=recovered)
    recovery.gait.save(gait_path, force)
    gk.write_report(report, recovery, intact, force, drive=square, places=CORNERS)
    say(f"\nReport: {report}", "bold")
    say(f"Drive it yourself: gaitkeeper drive hexapod --damage {DAMAGE} --gait {shlex.quote(str(gait_path))} --gui")
    noticed = next(event.t for event in square.events if event.fault) - BREAKS_AT
    story = {"noticed_after": noticed, "reached": pilot.reached, "path": square.driving_summary()["path"]}
    return {"intact_speed": intact.speed, **recovery.summary(), **story, "report": str(report), "gait": str(gait_path)}


def _new_folder(parent: Path) -> Path:
    return next(folder for number in count(1) if not (folder := parent / str(number)).exists())
