"""`gaitkeeper run`: one walk, and how any walk is told to the user."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from gaitkeeper.cli import options, prompts
from gaitkeeper.cli.output import Result, progress, reports, say

if TYPE_CHECKING:
    from robot_runtime.control.rig import Rig
    from robot_runtime.control.walk import Walk
    from robot_runtime.core.tick import Tick
    from robot_runtime.description.robot import Robot


class Narrator(ExitStack):
    """A listener that shows a walk's progress, and its events as they happen."""

    def __init__(self, robot: "Robot", seconds: float | None) -> None:
        super().__init__()
        self._period, self._total, self._walked = robot.period, seconds and robot.ticks(seconds), 0

    def __enter__(self) -> Self:
        self._update = self.enter_context(progress("Ticks", self._total))
        return self

    def __call__(self, tick: "Tick") -> None:
        for event in tick.observation.events:
            say(f"{self._walked * self._period:7.2f} s  {event.message}", "yellow")
        if tick.phase == "walk":
            self._walked += 1
            self._update(self._walked, "")


def conclude(rig: "Rig", walk: "Walk", result: Result) -> Result:
    from robot_runtime.core.events import HALTS

    if rig.robot.mounted or walk.reached is None:
        say(f"{rig.robot.name} {'moved' if rig.robot.mounted else 'walked'} for {walk}.", "bold")
    else:
        say(f"{rig.robot.name} {'arrived' if walk.reached else 'stopped'} after {walk.seconds:g} s.", "bold")
    if result["position"] and not rig.robot.mounted:
        (x, y), degrees = result["position"], math.degrees(result["turned"])
        say(f"It ended {x:.2f} m forward and {y:.2f} m left of its start, turned by {degrees:.0f}°.")
    if result.get("velocity"):
        say("Mean velocity: {:.3f} m/s forward, {:.3f} m/s left and {:.3f} rad/s.".format(*result["velocity"]))
    say(f"Ticks: {result['ticks']}, {result['missed_ticks']} missed, p99 lateness {result['lateness_p99_ms']:.2f} ms.")
    if walk.tracking_rms is not None:
        say(f"Tracking error: {walk.tracking_rms:.3f} rad RMS.")
    if walk.stopped_by:
        may_go_on = rig.handling.stop_on_fault and walk.stopped_by.kind not in HALTS
        advice = " To walk on in such a case, use --on-fault continue." if may_go_on else ""
        result["error"] = f"The walk stopped because {walk.stopped_by.message}.{advice}"
    return result | {"unreleased": rig.unreleased}


@click.command()
@options.robot
@options.gait
@click.option("--seconds", type=options.Positive(86_400), default=10.0, show_default=True, help="How long to walk.")
@options.no_hold
@options.imc
@options.damage
@options.rig
@reports
def run(
    robot_name: str, gait_path: Path | None, seconds: float, no_hold: bool, damage: tuple[str, ...], **connection: Any
) -> Result:
    """Walk a robot along a straight line with one gait, and measure it.

    Example: gaitkeeper run hexapod --seconds 20 --damage remove:leg2@10
    """
    import gaitkeeper as gk

    robot = gk.load_robot(robot_name, connection["calibration"], connection["profile"])
    gait = gk.load_gait(robot, gait_path, connection["seed"])
    with (
        Narrator(robot, seconds) as narrator,
        gk.connect(robot, listeners=[narrator], **prompts.for_rig(), **connection) as rig,
    ):
        walk = rig.walk(gait, seconds, damage, hold=not no_hold)
    return conclude(rig, walk, walk.summary())
