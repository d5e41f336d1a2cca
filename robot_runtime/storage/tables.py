"""Text files of numbers, as people save them."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.storage.files import MEGABYTE, check_readable

MAX_BYTES = 200 * MEGABYTE
_SEPARATOR = re.compile(r"[\s;|]+")


class Table(NamedTuple):
    """`lines` has the line that each row came from. `headings` are the words of the last line above the rows."""

    rows: Floats
    lines: list[int]
    headings: list[str]


def read_table(path: Path) -> Table:
    """Empty lines and titles above the first row are skipped."""
    check_readable(path, MAX_BYTES)
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8, or check that it is the right file.") from None
    rows: list[Floats] = []
    lines: list[int] = []
    headings: list[str] = []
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
                headings = [word.strip('"').lower() for word in words]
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
    return Table(np.array(rows), lines, headings)
