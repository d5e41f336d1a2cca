"""The CPG network of van Diggelen et al. (2020), for any body, and two ways to parametrise it."""

import math
from collections.abc import Callable
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Flags, Floats, Indices
from robot_runtime.generators.anatomy import Anatomy
from robot_runtime.generators.generator import Generator, Waveform
from robot_runtime.storage.documents import Angle

Hertz = Annotated[float, Field(gt=0)]


def solve_network(robot: Anatomy, own: Floats, coupling: Floats, start: Floats) -> Callable[[Floats | float], Floats]:
    """The state (all a, then all b) at any time, under

        da_i/dt = -own_i b_i + sum of ±coupling_ij a_j over neighbours,    db_i/dt = own_i a_i.

    The coupling is antisymmetric, so the norm is conserved; symmetric, it would grow without bound.
    """
    count = len(robot.servos)
    a, b = np.arange(count), np.arange(count, 2 * count)
    first, second = np.array(robot.cpg_pairs, int).reshape(-1, 2).T
    rates = np.zeros((*own.shape[:-1], 2 * count, 2 * count))
    rates[..., b, a] = own
    rates[..., second, first] = coupling
    # The exact solution: Runge-Kutta at 8 Hz would halve a 1 Hz swing within a minute.
    frequencies, modes = np.linalg.eigh(1j * (rates - rates.swapaxes(-1, -2)))
    weights = np.einsum("...ij,...i->...j", modes.conj(), start)

    def state(seconds: Floats | float) -> Floats:
        turned = weights * np.exp(-1j * frequencies * np.asarray(seconds)[..., None])
        return (modes @ turned[..., None])[..., 0].real

    return state


def _swing(robot: Anatomy, amplitude: float, signal: Floats) -> Floats:
    """Angles for a signal in [-1, 1], which spans the amplitude or the room that the joint has."""
    room = np.where(signal > 0, robot.upper - robot.stand, robot.stand - robot.lower)
    return robot.stand + signal * np.minimum(room, amplitude)


class PaperCpg(Generator):
    """The paper's parameters: each joint's own weight, then one per pair of neighbours, in ±`weight` rad/s."""

    kind: Literal["cpg-paper"] = "cpg-paper"
    repeats: ClassVar[bool] = False
    weight: float = Field(default=1.0, gt=0, le=20)
    amplitude: Angle = Field(default=1.0, gt=0)

    def size(self, robot: Anatomy) -> int:
        return len(robot.servos) + len(robot.cpg_pairs)

    def waveform(self, robot: Anatomy, parameters: Floats) -> Waveform:
        count = len(robot.servos)
        own, coupling = np.split((2 * parameters - 1) * self.weight, [count], axis=-1)
        state = solve_network(robot, own, coupling, np.repeat([1, -1], count) / math.sqrt(2))
        return lambda seconds: _swing(robot, self.amplitude, np.tanh(state(seconds)[..., count:]))

    def stride_seconds(self, robot: Anatomy, parameters: Floats) -> float:
        """It never quite repeats. This is the period of its fastest lone oscillator."""
        return math.tau / self.weight


class SteadyCpg(Generator):
    """One frequency, then each joint's swing, phase and centre.

    Free weights make the oscillators beat against each other, so a gait drifts into another
    after its trial ends. Here they share one weight and start in step, and every stride is alike.
    """

    kind: Literal["cpg"] = "cpg"
    frequency: tuple[Hertz, Hertz] = (0.3, 0.7)  # a full swing at 0.7 Hz is about what an XL430 can follow
    amplitude: Angle = Field(default=1.0, gt=0)

    def size(self, robot: Anatomy) -> int:
        if not self.frequency[0] <= self.frequency[1] <= 1 / (4 * robot.period):
            raise BadInput("generator.frequency must be [lowest, highest] in Hz, at most a quarter of the loop's rate.")
        return 1 + 3 * len(robot.servos)

    def waveform(self, robot: Anatomy, parameters: Floats) -> Waveform:
        swing, phase, centre = np.split(parameters[..., 1:], 3, axis=-1)
        hertz = np.interp(parameters[..., :1], (0, 1), self.frequency)

        def angles(seconds: Floats | float) -> Floats:
            # With no coupling, each oscillator of the network is a sine wave.
            wave = swing * np.sin(math.tau * (hertz * np.asarray(seconds)[..., None] + phase))
            return _swing(robot, self.amplitude, np.tanh(wave + centre - 0.5))

        return angles

    def stride_seconds(self, robot: Anatomy, parameters: Floats) -> float:
        return 1 / float(np.interp(parameters[0], (0, 1), self.frequency))

    def strokes(self, robot: Anatomy, parameters: Floats) -> tuple[Floats, np.ndarray, Floats]:
        swing, phase, centre = np.split(parameters[:, 1:], 3, axis=1)
        pace = np.interp(parameters[:, 0], (0, 1), self.frequency) / self.frequency[1]
        return pace, swing * np.exp(1j * math.tau * phase), centre

    def phases(self, robot: Anatomy) -> Flags:
        return np.array([False, *np.repeat([False, True, False], len(robot.servos))])

    def groups(self, robot: Anatomy) -> Indices:
        legs = np.unique([servo.leg or "" for servo in robot.servos], return_inverse=True)[1]
        return np.array([0, *np.tile(legs + 1, 3)])

    def mirror_images(self, robot: Anatomy, parameters: Floats) -> Floats | None:
        if robot.mirror is None:
            return None
        partners, flipped = robot.mirror.partners, robot.mirror.signs < 0
        swing, phase, centre = (part[..., partners] for part in np.split(parameters[..., 1:], 3, axis=-1))
        phase, centre = np.where(flipped, (phase + 0.5) % 1, phase), np.where(flipped, 1 - centre, centre)
        return np.concatenate([parameters[..., :1], swing, phase, centre], axis=-1)

    def made_symmetric(self, robot: Anatomy, parameters: Floats, alternating: Flags) -> Floats | None:
        # With every joint on the midline, as in a snake, only wriggling or inching would be left, and never both.
        if robot.mirror is None or (robot.mirror.partners == np.arange(len(robot.servos))).all():
            return None
        partners, signs = robot.mirror
        joints, flips = np.arange(len(partners)), signs * np.where(alternating[..., None], -1, 1)
        follows, alone, leaders = partners < joints, partners == joints, np.minimum(partners, joints)
        swing, phase, centre = (part[..., leaders] for part in np.split(parameters[..., 1:], 3, axis=-1))
        swing = np.where(alone & (flips < 0), 0, swing)
        phase = np.where(follows & (flips < 0), (phase + 0.5) % 1, phase)
        centre = np.where(signs < 0, np.where(alone, 0.5, np.where(follows, 1 - centre, centre)), centre)
        return np.concatenate([parameters[..., :1], swing, phase, centre], axis=-1)
