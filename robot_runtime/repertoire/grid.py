"""The grid of foot-contact shares: the paper's five levels a leg, or fewer for many legs."""

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats, Indices

MAX_CELLS = 300_000


def contact_levels(legs: int) -> int:
    levels = next((levels for levels in (5, 3, 2) if legs and levels**legs <= MAX_CELLS), None)
    if levels is None:
        raise BadInput(f"A contact map needs 1 to 18 legs, and this robot has {legs}. List `legs` in its robot file.")
    return levels


def contact_cells(descriptors: Floats) -> Indices:
    """Each leg's level."""
    return np.floor(descriptors * (contact_levels(descriptors.shape[1]) - 1) + 0.5).astype(int)


def flatten(descriptors: Floats) -> tuple[np.ndarray, np.ndarray, tuple[int, int]]:
    """Each descriptor's row and column in a picture of nested grids, and the picture's shape.

    Legs alternate between columns and rows, and the first two make the outermost grid.
    """
    levels, cells = contact_levels(descriptors.shape[1]), contact_cells(descriptors)
    rows, columns = (axis @ levels ** np.arange(axis.shape[1])[::-1] for axis in (cells[:, 1::2], cells[:, 0::2]))
    legs = descriptors.shape[1]
    return rows, columns, (levels ** (legs // 2), levels ** ((legs + 1) // 2))


def picture(descriptors: Floats, performance: Floats) -> Floats:
    """The best performance in each cell of `flatten`'s picture, NaN where there is no gait."""
    rows, columns, shape = flatten(descriptors)
    image = np.full(shape, np.nan)
    np.fmax.at(image, (rows, columns), performance)
    return image
