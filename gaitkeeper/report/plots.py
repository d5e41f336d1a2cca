"""The plots of a repertoire and a recovery."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.control.walk import Walk
from robot_runtime.core.events import EventKind
from robot_runtime.recovery.procedure import Recovery
from robot_runtime.recovery.search import Proposal
from robot_runtime.repertoire.grid import contact_levels, flatten, picture
from robot_runtime.repertoire.repertoire import Repertoire
from robot_runtime.storage.files import atomic_write

COLOURS = {"Intact": "#2a6fb0", "Damaged": "#c8452d", "Recovered": "#1f8a5b"}
LEAST_SPAN = 0.2  # rad; less would magnify the noise of a joint that stands still
TRACES: dict[str, dict[str, Any]] = {
    "goal": {"color": "#b9c2cb"},
    "measured": {"color": "#2a6fb0", "linewidth": 1},
    "simulated": {"color": "#c8452d", "linewidth": 1, "linestyle": "--"},
}


def new_plot(x_label: str, y_label: str, size: tuple[float, float] = (5.6, 3.8)) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.add_subplot()
    # Labels can hold users' names, in which a dollar sign is not mathematics.
    axes.set_xlabel(x_label, parse_math=False)
    axes.set_ylabel(y_label, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def trace_grid(panels: Mapping[str, tuple[Floats, Floats, Floats, Floats | None]], row_height: float) -> Figure:
    """Each panel has times, and at those times the goals, the measured angles and perhaps simulated ones."""
    rows = math.ceil(len(panels) / 3)
    figure = Figure(figsize=(11, row_height * rows + 1), layout="constrained")
    for number, (title, (times, *traces)) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, 3, number)
        for (label, style), angles in zip(TRACES.items(), traces, strict=True):
            if angles is not None:
                axes.plot(times, angles, label=label, **style)
        low, high = axes.get_ylim()
        margin = max(LEAST_SPAN - (high - low), 0) / 2
        axes.set_ylim(low - margin, high + margin)
        axes.set_title(title, size=9, parse_math=False)
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("radians against seconds", size="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure


def paths_figure(walks: Mapping[str, Walk]) -> Figure:
    figure, axes = new_plot("forward (m)", "left (m)")
    for name, walk in walks.items():
        axes.plot(*walk.path.T, color=COLOURS[name], label=name, marker="o", markevery=[-1])
    axes.set_aspect("equal", adjustable="datalim")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def route_figure(drive: Walk, places: Sequence[Sequence[float]]) -> Figure:
    """A drive's path, coloured by whether the robot was intact, finding a new gait, or walking that."""
    figure, axes = new_plot("forward (m)", "left (m)", (5, 4.6))
    phases = {EventKind.DAMAGE_DETECTED: "Damaged", EventKind.RECOVERED: "Recovered"}
    changes = [
        (round(event.t / drive.robot.period), phases[event.kind]) for event in drive.events if event.kind in phases
    ]
    for (first, name), (last, _) in pairwise([(0, "Intact"), *changes, (len(drive.ticks), "")]):
        axes.plot(*drive.path[first : last + 1].T, color=COLOURS[name], label=name)
    axes.plot(*np.transpose(places), "o", color="#222", fillstyle="none", markersize=11, label="Places")
    axes.set_aspect("equal", adjustable="datalim")
    axes.grid(alpha=0.25)
    handles, labels = axes.get_legend_handles_labels()
    distinct = dict(zip(labels, handles, strict=True))
    figure.legend(distinct.values(), distinct, loc="outside upper center", ncols=4, frameon=False)
    return figure


def trials_figure(recovery: Recovery, walks: Mapping[str, Walk]) -> Figure:
    task, sign = recovery.problem.task, -1 if recovery.problem.robot.mounted else 1
    figure, axes = new_plot("trial", "speed (m/s)" if sign > 0 else "distance to the target (m)")
    numbers = np.arange(1, len(recovery.trials) + 1)
    scores, expected = sign * np.array([(trial.score, trial.proposal.expected) for trial in recovery.trials], float).T
    axes.bar(numbers, scores, color="#9aa7b3", width=0.6, label="Measured")
    axes.plot(numbers, expected, "D", color="#222", markersize=4, label="Expected")
    for name, walk in walks.items():
        axes.axhline(sign * task.score(walk), color=COLOURS[name], linestyle="--", linewidth=1.2, label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_xlim(0.3, len(numbers) + 0.7)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, columnspacing=1, handlelength=1.4)
    return figure


def map_figure(repertoire: Repertoire, tried: Sequence[Proposal] = (), chosen: Proposal | None = None) -> Figure:
    by_contact = repertoire.header.descriptor == "contact"
    figure, axes = (_contact_map if by_contact else _place_map)(repertoire)
    for number, proposal in reversed(list(enumerate(tried, 1))):
        if proposal.descriptor is not None:
            place = np.ravel(flatten(proposal.descriptor[None])[1::-1]) if by_contact else proposal.descriptor
            is_chosen = bool(chosen and chosen.gait.digest == proposal.gait.digest)
            colour = COLOURS["Damaged"] if is_chosen else "#1d2630"
            badge = {"boxstyle": "circle,pad=0.25", "facecolor": colour, "edgecolor": "white"}
            style = {"color": "white", "size": 11, "ha": "center", "va": "center", "zorder": 5 + is_chosen}
            axes.text(place[0], place[1], str(number), style, bbox=badge)
    return figure


def _contact_map(repertoire: Repertoire) -> tuple[Figure, Axes]:
    legs = repertoire.header.robot.legs
    x_label, y_label = (
        f"time on the ground: {', then '.join(names)}" if names else "" for names in (legs[0::2], legs[1::2])
    )
    figure, axes = new_plot(x_label, y_label, (7.6, 6.4))
    image, levels = picture(repertoire.descriptors, repertoire.performance), contact_levels(len(legs))
    colours = colormaps["viridis"].with_extremes(bad="#eef0f2")
    shown = axes.imshow(image, origin="lower", cmap=colours, interpolation="nearest")
    figure.colorbar(shown, label="speed when intact (m/s)", shrink=0.8)
    for axis, draw_line, size in ((axes.yaxis, axes.axhline, len(image)), (axes.xaxis, axes.axvline, image.shape[1])):
        edges = np.linspace(-0.5, size - 0.5, levels + 1) if size > 1 else np.array([])
        axis.set_ticks((edges[1:] + edges[:-1]) / 2, [f"{share:.0%}" for share in np.linspace(0, 1, len(edges[1:]))])
        for edge in edges[1:-1]:
            draw_line(edge, color="white", linewidth=1.5)
    return figure, axes


def _place_map(repertoire: Repertoire) -> tuple[Figure, Axes]:
    figure, axes = new_plot("forward (m)", "left (m)", (7.6, 6.4))
    size = 4e4 / max(len(repertoire), 1000)
    forward, left = repertoire.descriptors.T
    dots = axes.scatter(forward, left, s=size, c=repertoire.performance, linewidths=0, rasterized=True)
    figure.colorbar(dots, label="performance (0 is best)", shrink=0.8)
    axes.set_aspect("equal")
    return figure, axes


def save_figure(figure: Figure, path: Path, force: bool = False) -> None:
    form = path.suffix.lower().removeprefix(".")
    if form not in ("png", "svg", "pdf"):
        raise BadInput(f"Cannot draw to {path}. End the name with .png, .svg or .pdf.")
    with atomic_write(path, force) as stream:
        figure.savefig(stream, format=form, dpi=130)


def data_url(figure: Figure) -> str:
    image = io.BytesIO()
    with rc_context({"svg.hashsalt": "gaitkeeper"}):
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
