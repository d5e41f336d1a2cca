"""The CPG network of van Diggelen et al. (2020), for any body, and two ways to parametrise it."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.linalg import expm

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Flags, Floats, Indices
from robot_runtime.gaits.generator import Generator
from robot_runtime.storage.documents import Angle

if TYPE_CHECKING:
    from robot_runtime.description.robot import Robot

Hertz = Annotated[float, Field(gt=0)]


def network_states(robot: "Robot", own: Floats, coupling: Floats, start: Floats) -> Iterator[Floats]:
    """The state (all a, then all b) after each tick of

        da_i/dt = -own_i b_i + sum of ±coupling_ij a_j over neighbours,    db_i/dt = own_i a_i.

    The coupling is antisymmetric, so the norm is conserved; symmetric, it would grow without bound.
    """
    count = len(robot.servos)
    a, b = np.arange(count), np.arange(count, 2 * count)
    first, second = np.array(robot.cpg_pairs, int).reshape(-1, 2).T
    rates = np.zeros((*own.shape[:-1], 2 * count, 2 * count))
    rates[..., b, a] = own
    rates[..., second, first] = coupling
    # The exact step: Runge-Kutta at 8 Hz would halve a 1 Hz swing within a minute.
    step = expm((rates - rates.swapaxes(-1, -2)) * robot.period)
    state = start[..., None]
    while True:
        state = step @ state
        yield state[..., 0]


def _swing(robot: "Robot", amplitude: float, signal: Floats) -> Floats:
    """Angles for a signal in [-1, 1], which spans the amplitude or the room that the joint has."""
    room = np.where(signal > 0, robot.upper - robot.stand, robot.stand - robot.lower)
    return robot.stand + signal * np.minimum(room, amplitude)


class PaperCpg(Generator):
    """The paper's parameters: each joint's own weight, then one per pair of neighbours, in ±`weight` rad/s."""

    kind: Literal["cpg-paper"] = "cpg-paper"
    weight: float = Field(default=1.0, gt=0, le=20)
    amplitude: Angle = Field(default=1.0, gt=0)

    def size(self, robot: "Robot") -> int:
        return len(robot.servos) + len(robot.cpg_pairs)

    def references(self, robot: "Robot", parameters: Floats) -> Iterator[Floats]:
        count = len(robot.servos)
        own, coupling = np.split((2 * parameters - 1) * self.weight, [count], axis=-1)
        start = np.repeat([1, -1], count) / math.sqrt(2)
        for state in network_states(robot, own, coupling, start):
            yield _swing(robot, self.amplitude, np.tanh(state[..., count:]))


class SteadyCpg(Generator):
    """One frequency, then each joint's swing, phase and centre.

    Free weights make the oscillators beat against each other, so a gait drifts into another
    after its trial ends. Here they share one weight and start in step, and every stride is alike.
    """

    kind: Literal["cpg"] = "cpg"
    frequency: tuple[Hertz, Hertz] = (0.3, 0.7)  # a full swing at 0.7 Hz is about what an XL430 can follow
    amplitude: Angle = Field(default=1.0, gt=0)

    def size(self, robot: "Robot") -> int:
        if not self.frequency[0] <= self.frequency[1] <= robot.settings.rate / 4:
            raise BadInput("generator.frequency must be [lowest, highest] in Hz, at most a quarter of the loop's rate.")
        return 1 + 3 * len(robot.servos)

    def references(self, robot: "Robot", parameters: Floats) -> Iterator[Floats]:
        swing, phase, centre = np.split(parameters[..., 1:], 3, axis=-1)
        own = math.tau * np.interp(parameters[..., :1], (0, 1), self.frequency) + np.zeros_like(swing)
        start = np.concatenate([swing * np.cos(math.tau * phase), swing * np.sin(math.tau * phase)], axis=-1)
        for state in network_states(robot, own, np.zeros(len(robot.cpg_pairs)), start):
            yield _swing(robot, self.amplitude, np.tanh(state[..., len(robot.servos) :] + centre - 0.5))

    def strokes(self, robot: "Robot", parameters: Floats) -> tuple[Floats, np.ndarray, Floats]:
        swing, phase, centre = np.split(parameters[:, 1:], 3, axis=1)
        pace = np.interp(parameters[:, 0], (0, 1), self.frequency) / self.frequency[1]
        return pace, swing * np.exp(1j * math.tau * phase), centre

    def phases(self, robot: "Robot") -> Flags:
        return np.array([False, *np.repeat([False, True, False], len(robot.servos))])

    def groups(self, robot: "Robot") -> Indices:
        legs = np.unique([servo.leg or "" for servo in robot.servos], return_inverse=True)[1]
        return np.array([0, *np.tile(legs + 1, 3)])

    def mirror_images(self, robot: "Robot", parameters: Floats) -> Floats | None:
        if robot.mirror is None:
            return None
        partners, flipped = robot.mirror.partners, robot.mirror.signs < 0
        swing, phase, centre = (part[..., partners] for part in np.split(parameters[..., 1:], 3, axis=-1))
        phase, centre = np.where(flipped, (phase + 0.5) % 1, phase), np.where(flipped, 1 - centre, centre)
        return np.concatenate([parameters[..., :1], swing, phase, centre], axis=-1)

    def made_symmetric(self, robot: "Robot", parameters: Floats, alternating: Flags) -> Floats | None:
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
