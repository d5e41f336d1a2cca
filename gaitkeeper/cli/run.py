"""`gaitkeeper run`: one walk."""

from itertools import count
from pathlib import Path
from typing import Any

import click

from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.output import Result, progress, reports, say

HALTS = ("fall", "bus_lost", "overheat", "battery_flat")


@click.command()
@options.robot
@options.gait
@click.option("--seconds", type=options.Positive(86_400), default=10.0, show_default=True, help="How long to walk.")
@options.imc
@options.damage
@options.rig
@reports
def run(robot_name: str, gait_path: Path | None, seconds: float, damage: tuple[str, ...], **connection: Any) -> Result:
    """Walk a robot with one gait, and measure it.

    Example: gaitkeeper run hexapod --seconds 20 --damage remove:leg2@10
    """
    import gaitkeeper as gk

    robot = gk.load_robot(robot_name, connection["calibration"], connection["profile"])
    gait = gk.load_gait(robot, gait_path, connection["seed"])
    with gk.connect(robot, **prompts.for_rig(), **connection) as rig, progress("Ticks", robot.ticks(seconds)) as update:
        walked = count(1)
        rig.loop.listeners.append(lambda tick: update(next(walked), "") if tick.phase == "walk" else None)
        walk = rig.walk(gait, seconds, damage)

    result = walk.summary() | {"unreleased": rig.unreleased}
    for event in walk.events:
        say(f"{event.t:7.2f} s  {event.message}", "yellow")
    pace = "" if walk.speed is None else f" at {walk.speed:.3f} m/s"
    say(f"{robot.name} {'moved' if robot.mounted else 'walked'} for {walk.seconds:g} s{pace}.", "bold")
    say(f"Ticks: {result['ticks']}, {result['missed_ticks']} missed, p99 lateness {result['lateness_p99_ms']:.2f} ms.")
    if walk.tracking_rms is not None:
        say(f"Tracking error: {walk.tracking_rms:.3f} rad RMS.")
    if walk.stopped_by:
        may_go_on = rig.handling.stop_on_fault and walk.stopped_by.kind not in HALTS
        advice = " To walk on in such a case, use --on-fault continue." if may_go_on else ""
        result["error"] = f"The walk stopped because {walk.stopped_by.message}.{advice}"
    return result
