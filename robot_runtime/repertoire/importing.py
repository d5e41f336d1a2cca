"""Reads the text archives of the Nature 2015 code, pyite and pymap_elites."""

from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput, unknown
from robot_runtime.description.robot import Robot
from robot_runtime.repertoire.repertoire import Header, Repertoire, widen
from robot_runtime.storage.tables import read_table

LAYOUTS = {
    "nature": ("descriptor", "distance", "parameters"),
    "pyite": ("distance", "descriptor", "parameters"),
    "pymap-elites": ("distance", "centroid", "descriptor", "parameters"),
}


def import_repertoire(path: Path | str, layout: str, robot: Robot, seconds: float | None = None) -> Repertoire:
    """Every row becomes a cell, in the file's order. Distances are metres walked in `seconds`."""
    path, generator = Path(path), robot.settings.generator
    if layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    legs = len(robot.legs)
    widths = {"distance": 1, "centroid": legs, "descriptor": legs, "parameters": generator.size(robot)}
    counts = [widths[name] for name in LAYOUTS[layout]]
    table, lines = read_table(path)
    if table.shape[1] != sum(counts):
        needed = " + ".join(f"{widths[name]} {name}" for name in LAYOUTS[layout])
        raise BadInput(
            f"{path} has {table.shape[1]} columns, but the {layout} layout for {robot.name} has"
            f" {sum(counts)} ({needed}). Check --layout and --robot."
        )
    columns = dict(zip(LAYOUTS[layout], np.split(table, np.cumsum(counts)[:-1], axis=1), strict=True))
    for name in ("descriptor", "parameters"):
        for row, column in np.argwhere(np.abs(columns[name] - 0.5) > 0.5 + 1e-6)[:1]:
            raise BadInput(
                f"{path}, line {lines[row]}: {columns[name][row, column]:g} is read as {name},"
                " which must lie in 0 to 1. Check --layout."
            )
    header = Header(
        robot=robot.identity,
        generator=generator,
        trial_seconds=seconds or robot.settings.trial_seconds,
        imported_from=path.name,
    )
    parameters, descriptors = (widen(np.clip(columns[name], 0, 1)) for name in ("parameters", "descriptor"))
    return Repertoire(
        header,
        parameters,
        descriptors,
        widen(columns["distance"][:, 0] / header.trial_seconds),
        *np.zeros((2, len(table))),
    )
