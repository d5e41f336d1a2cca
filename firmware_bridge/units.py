"""Array types, and numbers read from text, in the SI units that every layer uses."""

import math

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.errors import BadInput

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def parse_number(text: str, low: float, high: float, meaning: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not low <= number <= high:
        raise BadInput(f"{text!r} must be {meaning}, from {low:g} to {high:g}.")
    return number


def parse_angle(text: str) -> float:
    """Radians from `0.5`, `0.5rad` or `30deg`."""
    word = text.strip().lower()
    in_degrees = word.endswith(("deg", "°"))
    try:
        number = float(word.removesuffix("deg").removesuffix("°").removesuffix("rad"))
    except ValueError:
        raise BadInput(f"{text!r} is not an angle. Write radians (0.5) or degrees (30deg).") from None
    angle = math.radians(number) if in_degrees else number
    if not abs(angle) <= math.tau + 1e-4:
        raise BadInput(f"The angle {text} is not within one turn. Bare numbers are radians; degrees are written 30deg.")
    return angle
