"""The paper's fitness, and the end of the arc that a steady gait walks."""

import numpy as np

from firmware_bridge.units import Floats


def arc_end(velocity: np.ndarray, turning: Floats, seconds: Floats | float) -> np.ndarray:
    turn = turning * seconds
    return velocity * seconds * np.sinc(turn / (2 * np.pi)) * np.exp(0.5j * turn)


def fitness(end: np.ndarray, direction: float) -> Floats:
    """Van Diggelen et al., equation 6: the signed square of the way made good, less the square of the deviation."""
    aligned = end * np.exp(-1j * direction)
    return aligned.real * np.abs(aligned.real) - aligned.imag**2
