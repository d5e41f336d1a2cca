"""The report of `study recovery` and `study arm`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gaitkeeper.report import plots
from gaitkeeper.report.pages import render
from gaitkeeper.studies.recovery import Outcome
from robot_runtime.description.robot import Robot
from robot_runtime.storage.files import write_text


def write_study_report(folder: Path, robot: Robot, outcomes: Sequence[Outcome], summary: dict[str, Any]) -> None:
    sign, measure = (-1, "distance to the target (m)") if robot.mounted else (1, "speed (m/s)")
    figure = _curves_figure(summary["all"], sign, measure)
    plots.save_figure(figure, folder / "curves.png", force=True)
    methods = list(summary["all"])
    cases = [outcomes[first : first + len(methods)] for first in range(0, len(outcomes), len(methods))]
    values = {"robot": robot, "summary": summary, "cases": cases, "sign": sign, "measure": measure}
    write_text(
        folder / "report.html", render("recovery_study.html", curves=plots.data_url(figure), **values), force=True
    )


def _curves_figure(methods: dict[str, Any], sign: int, measure: str) -> Figure:
    figure, axes = plots.new_plot("trials", measure, (8, 4.2))
    for method, figures in methods.items():
        lower, median, upper = sign * np.array(figures["quartiles_by_trial"])
        trials = np.arange(1, len(median) + 1)
        (line,) = axes.plot(trials, median, marker=".", label=method)
        axes.fill_between(trials, lower, upper, color=line.get_color(), alpha=0.12, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right upper", frameon=False)
    return figure
