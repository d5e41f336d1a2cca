"""Measured runs beside the fitted servo's."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from calibration.identification.runs import Run
from firmware_bridge.units import Floats
from gaitkeeper.report.plots import trace_grid

MAX_PANELS = 24


def fit_figure(runs: Sequence[Run], simulated: Sequence[Floats], held_out: Sequence[bool]) -> Figure:
    shown = sorted(zip(runs, simulated, held_out, strict=True), key=lambda row: not row[2])[:MAX_PANELS]
    return trace_grid(
        {
            f"{run.name}{' (held out)' * held}": (run.times, run.goals, run.positions, positions)
            for run, positions, held in shown
        },
        row_height=1.8,
    )
