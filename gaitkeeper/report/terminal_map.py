"""A repertoire's map in text."""

import numpy as np
from rich.text import Text

from robot_runtime.repertoire.grid import contact_levels, picture
from robot_runtime.repertoire.repertoire import Repertoire

SHADES = (("░░", "blue"), ("▒▒", "cyan"), ("▓▓", "green"), ("██", "yellow"))
LEGS_SHOWN = 4


def terminal_map(repertoire: Repertoire) -> Text:
    """The best speed for each pattern of the first four legs, as a grid of grids."""
    descriptors = repertoire.descriptors[:, :LEGS_SHOWN]
    image = picture(descriptors, repertoire.performance)
    block, best = contact_levels(descriptors.shape[1]), max(repertoire.performance.max(), 1e-9)
    text = Text()
    for number, row in enumerate(image[::-1]):
        text.append("\n" if number % block == 0 else "")
        for column, speed in enumerate(row):
            text.append("  " if column % block == 0 else "")
            level = None if np.isnan(speed) else int(np.clip(speed / best * len(SHADES), 0, len(SHADES) - 1))
            text.append(*(("· ", "dim") if level is None else SHADES[level]))
        text.append("\n")
    text.append("\n")
    for number, (shade, colour) in enumerate(SHADES, 1):
        text.append(shade, colour).append(f" up to {best * number / len(SHADES):.2f}  ")
    legs = [repr(leg)[1:-1] for leg in repertoire.header.robot.legs[:LEGS_SHOWN]]
    text.append(f"m/s\nTime on the ground grows to the right for {' within '.join(legs[0::2][::-1])}")
    text.append(f", and upwards for {' within '.join(legs[1::2][::-1])}." if legs[1:] else ".")
    return text
