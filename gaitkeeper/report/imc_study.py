"""The report of `study imc`."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gaitkeeper.report import plots
from gaitkeeper.report.pages import render
from gaitkeeper.studies import imc_statistics as statistics
from gaitkeeper.studies.imc import Findings
from robot_runtime.storage.files import write_text

COLOURS = {"off": "#2a6fb0", "vanilla": "#c8452d", "reservoir": "#1f8a5b", "adaptive": "#8a4fb0"}


def write_imc_report(folder: Path, findings: Findings) -> dict[str, Any]:
    runs, trials = next(iter(findings.curves.values())).shape
    ends = statistics.analyse({key: curves[:, -1] for key, curves in findings.curves.items()})
    noise, figure = statistics.analyse(findings.noise), _curves_figure(findings)
    plots.save_figure(figure, folder / "curves.png", force=True)
    tables = [
        ("Best fitness at the end, m²", ends, statistics.PAPER_END_VALUES, statistics.PAPER_END_P),
        ("Change in fitness under noise, m²", noise, statistics.PAPER_NOISE, statistics.PAPER_NOISE_P),
    ]
    page = render("imc.html", findings=findings, runs=runs, trials=trials, tables=tables, curves=plots.data_url(figure))
    write_text(folder / "report.html", page, force=True)
    return {"end_values": ends, "noise": noise}


def _curves_figure(findings: Findings) -> Figure:
    bodies = list(dict.fromkeys(body for body, _ in findings.curves))
    columns = min(len(bodies), 3)
    rows = math.ceil(len(bodies) / columns)
    figure = Figure(figsize=(max(3.4 * columns, 5), 2.6 * rows + 0.6), layout="constrained")
    panels = {body: figure.add_subplot(rows, columns, number) for number, body in enumerate(bodies, 1)}
    for (body, mode), curves in findings.curves.items():
        mean, error = curves.mean(axis=0), curves.std(axis=0) / math.sqrt(max(len(curves) - 1, 1))
        trials, axes = np.arange(1, len(mean) + 1), panels[body]
        axes.plot(trials, mean, color=COLOURS[mode], label=mode if body == bodies[0] else None)
        axes.fill_between(trials, mean - error, mean + error, color=COLOURS[mode], alpha=0.15, linewidth=0)
        axes.set_title(body, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("trial", size="medium")
    figure.supylabel("best fitness so far (m²)", size="medium")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    return figure
