"""The plots of a repertoire and a recovery."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from firmware_bridge.errors import BadInput
from robot_runtime.control.walk import Walk
from robot_runtime.recovery.procedure import Recovery, score
from robot_runtime.repertoire.grid import contact_levels, flatten, picture
from robot_runtime.repertoire.repertoire import Repertoire
from robot_runtime.storage.files import atomic_write

COLOURS = {"Intact": "#2a6fb0", "Damaged": "#c8452d", "Recovered": "#1f8a5b"}


def new_plot(x_label: str, y_label: str, size: tuple[float, float] = (5.6, 3.8)) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.add_subplot()
    # Labels can hold users' names, in which a dollar sign is not mathematics.
    axes.set_xlabel(x_label, parse_math=False)
    axes.set_ylabel(y_label, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def paths_figure(walks: Mapping[str, Walk]) -> Figure:
    figure, axes = new_plot("forward (m)", "left (m)")
    for name, walk in walks.items():
        axes.plot(*walk.path.T, color=COLOURS[name], label=name, marker="o", markevery=[-1])
    axes.set_aspect("equal", adjustable="datalim")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def trials_figure(recovery: Recovery, walks: Mapping[str, Walk]) -> Figure:
    figure, axes = new_plot("trial", "speed (m/s)")
    numbers = np.arange(1, len(recovery.trials) + 1)
    axes.bar(numbers, [trial.speed for trial in recovery.trials], color="#9aa7b3", width=0.6, label="Walked")
    axes.plot(numbers, [trial.expected for trial in recovery.trials], "D", color="#222", markersize=4, label="Expected")
    for name, walk in walks.items():
        axes.axhline(score(walk), color=COLOURS[name], linestyle="--", linewidth=1.2, label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_xlim(0.3, len(numbers) + 0.7)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, columnspacing=1, handlelength=1.4)
    return figure


def map_figure(repertoire: Repertoire, tried: Sequence[int] = (), chosen: int | None = None) -> Figure:
    legs = repertoire.header.robot.legs
    x_label, y_label = (
        f"time on the ground: {names[0]}" + "".join(f", then {name}" for name in names[1:]) if names else ""
        for names in (legs[0::2], legs[1::2])
    )
    figure, axes = new_plot(x_label, y_label, (7.6, 6.4))
    image, levels = picture(repertoire.descriptors, repertoire.performance), contact_levels(len(legs))
    shown = axes.imshow(
        image, origin="lower", cmap=colormaps["viridis"].with_extremes(bad="#eef0f2"), interpolation="nearest"
    )
    figure.colorbar(shown, label="speed when intact (m/s)", shrink=0.8)
    for axis, draw_line, size in ((axes.yaxis, axes.axhline, len(image)), (axes.xaxis, axes.axvline, image.shape[1])):
        edges = np.linspace(-0.5, size - 0.5, levels + 1) if size > 1 else np.array([])
        axis.set_ticks((edges[1:] + edges[:-1]) / 2, [f"{share:.0%}" for share in np.linspace(0, 1, len(edges[1:]))])
        for edge in edges[1:-1]:
            draw_line(edge, color="white", linewidth=1.5)
    rows, columns, _ = flatten(repertoire.descriptors)
    for cell in dict.fromkeys(tried):
        colour = COLOURS["Recovered" if cell == chosen else "Damaged"]
        badge = {"boxstyle": "circle,pad=0.25", "facecolor": colour, "edgecolor": "white"}
        axes.text(
            columns[cell],
            rows[cell],
            str(tried.index(cell) + 1),
            color="white",
            size=8,
            ha="center",
            va="center",
            bbox=badge,
            zorder=5 + (cell == chosen),
        )
    return figure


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
