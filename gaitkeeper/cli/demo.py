"""`gaitkeeper demo`: walk, break, notice, try, walk on."""

import shlex
from itertools import count
from pathlib import Path

import click

from gaitkeeper.cli import options
from gaitkeeper.cli.output import Result, reports, say
from gaitkeeper.cli.recover import trial_printer

DAMAGE, BREAKS_AT = "remove:leg1", 8


@click.command()
@click.option("--out", type=options.FILE, help="Folder for the report. Default: a new one under gaitkeeper-demo/.")
@click.option("--backend", type=click.Choice(["twin", "batch"]), default="twin", show_default=True, help="The engine.")
@click.option("--gui", is_flag=True, help="Watch the twin in a window.")
@options.seed
@options.force
@reports
def demo(out: Path | None, backend: str, gui: bool, seed: int, force: bool) -> Result:
    """Watch a hexapod walk, lose a leg, notice, and find a gait that works.

    Example: gaitkeeper demo --out my_demo
    """
    import gaitkeeper as gk
    from robot_runtime.recovery.tasks import Walking
    from robot_runtime.storage.files import check_outputs

    out = out or _new_folder(Path("gaitkeeper-demo"))
    report, gait_path = out / "report.html", out / "recovered_gait.yaml"
    check_outputs([report, gait_path], force)
    robot = gk.load_robot("hexapod")
    tripod, repertoire = gk.load_gait(robot), gk.load_repertoire(robot)
    with gk.connect(robot, backend, seed=seed, gui=gui, on_fault="stop") as rig:
        say("1. Walk", "bold")
        intact = rig.trial(tripod)
        say(f"  The hexapod's tripod gait covers {intact.speed:.3f} m/s.")
        say("2. Break", "bold")
        say(f"  {BREAKS_AT} s into the next walk, its middle right leg comes off. Nobody tells the robot.")
        broken = rig.walk(tripod, 2 * BREAKS_AT, [f"{DAMAGE}@{BREAKS_AT}"])
        say("3. Notice", "bold")
        if not (alarm := broken.stopped_by) or alarm.kind != "damage_detected":
            return {"error": "The robot did not notice the damage."}
        noticed = broken.seconds - BREAKS_AT
        say(f"  After {noticed:.1f} s it stops by itself: {alarm.message}.")
        say("4. Try", "bold")
        recovery = gk.recover(rig, repertoire, tripod, on_trial=trial_printer(Walking()), seed=seed)
        say(f"  The first trial felt like {recovery.diagnosis}, so it searched for gaits in a robot like that.")
    result = recovery.summary() | {"noticed_after": noticed}
    say("5. Walk on", "bold")
    say(f"  A fresh walk of the best gait covers {result['recovered_speed']:.3f} m/s.")
    recovery.gait.save(gait_path, force)
    gk.write_report(report, recovery, intact, force)
    say(f"\nReport: {report}", "bold")
    say(f"Walk it again: gaitkeeper run hexapod --damage {DAMAGE} --gait {shlex.quote(str(gait_path))}")
    return {"intact_speed": intact.speed, **result, "report": str(report), "gait": str(gait_path)}


def _new_folder(parent: Path) -> Path:
    return next(folder for number in count(1) if not (folder := parent / str(number)).exists())
