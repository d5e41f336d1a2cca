"""Reads the text archives of the Nature 2015 code, pyite and pymap_elites."""

import re
from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput, unknown
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.repertoire.repertoire import Header, Repertoire, widen
from robot_runtime.storage.files import MEGABYTE, check_readable

MAX_BYTES = 200 * MEGABYTE
LAYOUTS = {
    "nature": ("descriptor", "distance", "parameters"),
    "pyite": ("distance", "descriptor", "parameters"),
    "pymap-elites": ("distance", "centroid", "descriptor", "parameters"),
}
_SEPARATOR = re.compile(r"[\s;]+")


def import_repertoire(path: Path | str, layout: str, robot: Robot, seconds: float | None = None) -> Repertoire:
    """Every row becomes a cell, in the file's order. Distances are metres walked in `seconds`."""
    path, generator = Path(path), robot.settings.generator
    if layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    legs = len(robot.legs)
    widths = {"distance": 1, "centroid": legs, "descriptor": legs, "parameters": generator.size(robot)}
    counts = [widths[name] for name in LAYOUTS[layout]]
    table, lines = _read_table(path)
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


def _read_table(path: Path) -> tuple[Floats, list[int]]:
    """Rows of numbers, and the line that each came from. Empty lines and titles above the first row are skipped."""
    check_readable(path, MAX_BYTES)
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8, or check that it is the right file.") from None
    rows: list[Floats] = []
    lines: list[int] = []
    for number, line in enumerate(text.splitlines(), 1):
        words = [word.strip('"') for word in _SEPARATOR.split(line.strip(" \t,;"))]
        # Commas separate columns, unless something else does: then they are decimal marks.
        words = words[0].split(",") if len(words) == 1 else [word.strip(",").replace(",", ".") for word in words]
        if words == [""] or words[0].startswith("#"):
            continue
        try:
            row = np.array([word.strip('"') for word in words], float)
        except ValueError as error:
            if not rows and sum(word.lstrip("+-.")[:1].isdigit() for word in words) <= len(words) / 2:
                continue
            raise BadInput(f"{path}, line {number}: {error}. Correct or remove that line.") from None
        if not (np.abs(row) < 1e6).all() or (rows and len(row) != len(rows[0])):
            cause = (
                f"has {len(row)} numbers, unlike line {lines[0]}"
                if (np.abs(row) < 1e6).all()
                else "holds a huge number or NaN"
            )
            raise BadInput(f"{path}, line {number} {cause}. Correct or remove that line.")
        rows.append(row)
        lines.append(number)
    if not rows:
        raise BadInput(f"{path} has no rows of numbers. Check that it is the right file.")
    return np.array(rows), lines
