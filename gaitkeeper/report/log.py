"""The report of any log."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from firmware_bridge.units import Floats
from gaitkeeper.report import plots
from gaitkeeper.report.pages import render
from gaitkeeper.report.scene import scene
from robot_runtime.core.tick import Tick
from robot_runtime.description.robot import Robot
from robot_runtime.logs.reader import Log
from robot_runtime.pose.source import Pose
from robot_runtime.storage.files import write_text

DETAIL_SECONDS, ANIMATION_SECONDS = 12, 120
MAX_POINTS, MAX_EVENTS = 2000, 200
REAL, SIMULATED = (plots.TRACES[name]["color"] for name in ("measured", "simulated"))


def write_log_report(
    path: Path, log: Log, robot: Robot, engine: str | None = None, start: float | None = None, force: bool = False
) -> dict[str, Any]:
    """The joints and the animation are shown from `start`, by default the first step. `engine` replays that part."""
    ticks = log.ticks
    times = np.array([tick.observation.t for tick in ticks])
    first = next((number for number, tick in enumerate(ticks) if tick.phase == "walk"), 0)
    first = first if start is None else min(int(np.argmax(times >= start)), len(ticks) - 1)
    powered_up = max((n for n in range(first + 1) if not ticks[n].observation.reading.powered.any()), default=0)
    shown = ticks[first : first + robot.ticks(ANIMATION_SECONDS)]
    angles = np.array([tick.observation.reading.position for tick in shown])
    summary = {
        "ticks": len(ticks),
        "missed_ticks": sum(tick.missed for tick in ticks),
        "seconds": len(ticks) * robot.period,
        "complete": log.complete,
        "events": [vars(event) for event in log.events],
    }
    simulated = poses = None
    if engine:
        from sim_twin.replay import replay

        simulated, poses = replay(robot, [*ticks[powered_up:first], *shown], engine)
        simulated, poses = simulated[first - powered_up :], poses[first - powered_up :]
        errors = np.abs(simulated - angles)[np.isfinite(angles)]
        summary["replay_mae"] = float(errors.mean()) if errors.size else None
    figures = {
        "Supply": _range_figure(times, ticks, "volts", lambda tick: tick.observation.reading.voltage),
        "Temperature": _range_figure(times, ticks, "°C", lambda tick: tick.observation.reading.temperature),
        "How late each tick began": _range_figure(
            times, ticks, "ms", lambda tick: np.array([1000 * tick.observation.lateness])
        ),
    }
    if any(tick.observation.pose for tick in shown):
        figures["Path"] = _path_figure(shown, poses)
    walk = {
        "name": robot.name,
        "figure": "",
        "colour": REAL,
        "scene": scene(robot, (tick.observation for tick in shown)),
    }
    page = render(
        "log.html",
        log=log,
        summary=summary,
        events=log.events[:MAX_EVENTS],
        start=times[first],
        walks=[walk],
        joints=plots.data_url(_joints_figure(robot, shown[: robot.ticks(DETAIL_SECONDS)], simulated)),
        figures={title: plots.data_url(figure) for title, figure in figures.items()},
    )
    write_text(path, page, force)
    return summary


def _joints_figure(robot: Robot, ticks: list[Tick], simulated: Floats | None) -> Figure:
    """Each reading is drawn with the goal that it answers, which is that of the tick before."""
    times, goals = (
        np.array([tick.observation.t for tick in ticks]),
        np.array([tick.goals for tick in (ticks[0], *ticks[:-1])]),
    )
    measured = np.array([tick.observation.reading.position for tick in ticks])
    panels = {
        name: (
            times,
            goals[:, joint],
            measured[:, joint],
            None if simulated is None else simulated[: len(times), joint],
        )
        for joint, name in enumerate(robot.joints)
    }
    return plots.trace_grid(panels, row_height=1.3)


def _range_figure(times: Floats, ticks: list[Tick], unit: str, values: Callable[[Tick], Floats]) -> Figure:
    """Lowest and highest, over the servos and over as many ticks as share a point."""
    figure, axes = plots.new_plot("seconds", unit, (3.4, 2.6))
    table, edges = np.array([values(tick) for tick in ticks]), np.arange(0, len(ticks), 1 + len(ticks) // MAX_POINTS)
    lowest, highest = (extreme.reduceat(extreme.reduce(table, axis=1), edges) for extreme in (np.fmin, np.fmax))
    axes.fill_between(times[edges], lowest, highest, color=REAL, alpha=0.7, linewidth=1)
    return figure


def _path_figure(ticks: list[Tick], simulated: Pose | None) -> Figure:
    figure, axes = plots.new_plot("forward (m)", "left (m)", (3.4, 2.6))
    measured = Pose.stack([tick.observation.pose for tick in ticks if tick.observation.pose])
    for poses, colour, label in ((measured, REAL, "measured"), (simulated, SIMULATED, "simulated")):
        if poses:
            axes.plot(*poses.travel_since(poses[0]).T, color=colour, label=label)
    axes.set_aspect("equal", adjustable="datalim")
    axes.legend(frameon=False)
    return figure
