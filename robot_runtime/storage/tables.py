"""Text files of numbers, as people save them."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.storage.files import MEGABYTE, check_readable

MAX_BYTES, MAX_LINES, MAX_LINE = 100 * MEGABYTE, 500_000, 100_000
_SEPARATOR = re.compile(r"[\s;]+")


def read_table(path: Path) -> tuple[Floats, list[int]]:
    """Rows with no headings, and the line that each came from. Empty lines, comments and titles are skipped."""
    return _numbers(path, _rows_of_words(_lines(path)))


def _rows_of_words(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    started = False
    for number, line in enumerate(lines, 1):
        words = _SEPARATOR.split(line.strip(' \t,;"'))
        # Commas separate columns, unless something else does: then they are decimal marks.
        words = [word.strip('",') for word in (words[0].split(",") if len(words) == 1 else words)]
        if words != [""] and not words[0].startswith("#"):
            started = started or sum(word.lstrip("+-.")[:1].isdigit() for word in words) > len(words) / 2
            if started:
                yield number, words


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
    table, numbers = _numbers(path, rows.items())
    return dict(zip(names, table.T, strict=True)), numbers


def _lines(path: Path) -> list[str]:
    check_readable(path, MAX_BYTES)
    try:
        with path.open(encoding="utf-8-sig") as stream:
            lines = [line.rstrip("\n") for line in islice(stream, MAX_LINES + 1)]
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8, or check that it is the right file.") from None
    if len(lines) > MAX_LINES or max(map(len, lines), default=0) > MAX_LINE:
        raise BadInput(f"{path} is over the limit of {MAX_LINES} lines of {MAX_LINE} characters. Is it the right file?")
    return lines


def _cells(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    # One line at a time, so that a stray quote cannot swallow the lines after it.
    return [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines]


def _numbers(path: Path, rows: Iterable[tuple[int, list[str]]]) -> tuple[Floats, list[int]]:
    table: dict[int, Floats] = {}
    for number, words in rows:
        first = next(iter(table), number)
        try:
            if table and len(words) != len(table[first]):
                raise ValueError(f"it has {len(words)} numbers, unlike line {first}")
            table[number] = np.array([word.replace(",", ".") for word in words], float)
            if not (np.abs(table[number]) < 1e12).all():
                raise ValueError("it holds a huge number or NaN")
        except ValueError as error:
            raise BadInput(f"{path}, line {number}: {error}. Correct or remove that line.") from None
    if not table:
        raise BadInput(f"{path} has no rows of numbers. Check that it is the right file.")
    return np.array(list(table.values())), list(table)
