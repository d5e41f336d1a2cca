"""Text files of numbers, as people save them."""

import csv
import re
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.storage.files import MEGABYTE, check_readable

MAX_BYTES = 200 * MEGABYTE
_SEPARATOR = re.compile(r"[\s;]+")


def read_table(path: Path) -> tuple[Floats, list[int]]:
    """Rows with no headings, and the line that each came from. Empty lines, comments and titles are skipped."""
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(_lines(path), 1):
        words = _SEPARATOR.split(line.strip(" \t,;"))
        # Commas separate columns, unless something else does: then they are decimal marks.
        words = [word.strip('",') for word in (words[0].split(",") if len(words) == 1 else words)]
        is_numbers = sum(word.lstrip("+-.")[:1].isdigit() for word in words) > len(words) / 2
        if is_numbers or (rows and words != [""] and not words[0].startswith("#")):
            rows[number] = words
    return _numbers(path, rows), list(rows)


def read_columns(path: Path, needed: Collection[str], optional: Collection[str]) -> tuple[dict[str, Floats], list[int]]:
    """The columns with these headings, in any letter case. Other columns, and lines above the headings, are ignored."""
    lines = _lines(path)
    for first in range(min(len(lines), 100)):
        line = lines[first]
        delimiter = next((mark for mark in "\t;|," if mark in line), " ")
        headings = [re.sub(r"\W+", "_", cell.strip(" #").lower()) for cell in _cells([line], delimiter)[0]]
        if all(headings.count(name) == 1 for name in needed):
            break
    else:
        raise BadInput(f"{path} needs a line of headings with {', '.join(needed)}, once each. Correct its header.")
    names, rows = [*needed, *(name for name in optional if name in headings)], {}
    for number, cells in enumerate(_cells(lines[first + 1 :], delimiter), first + 2):
        if any(map(str.strip, cells)) and not cells[0].startswith("# "):
            if len(cells) < max(map(headings.index, names)) + 1 or any(map(str.strip, cells[len(headings) :])):
                raise BadInput(f"{path}, line {number} does not have one cell for each heading. Correct or remove it.")
            rows[number] = [cells[headings.index(name)] for name in names]
    return dict(zip(names, _numbers(path, rows).T, strict=True)), list(rows)


def _lines(path: Path) -> list[str]:
    check_readable(path, MAX_BYTES)
    try:
        return path.read_text("utf-8-sig").splitlines()
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8, or check that it is the right file.") from None


def _cells(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    # One line at a time, so that a stray quote cannot swallow the lines after it.
    return [
        next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)) for line in lines
    ]


def _numbers(path: Path, rows: dict[int, list[str]]) -> Floats:
    if not rows:
        raise BadInput(f"{path} has no rows of numbers. Check that it is the right file.")
    first = next(iter(rows))
    table = np.empty((len(rows), len(rows[first])))
    for row, (number, words) in zip(table, rows.items(), strict=True):
        try:
            if len(words) != len(row):
                raise ValueError(f"it has {len(words)} numbers, unlike line {first}")
            row[:] = [word.replace(",", ".") for word in words]
            if not (np.abs(row) < 1e12).all():
                raise ValueError("it holds a huge number or NaN")
        except ValueError as error:
            raise BadInput(f"{path}, line {number}: {error}. Correct or remove that line.") from None
    return table
