"""The default IMC: a forward model that learns each joint's load along the stride, and its damped inverse."""

from dataclasses import dataclass

import numpy as np

from firmware_bridge.backend import Reading
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import MAX_CORRECTION, Controller
from robot_runtime.imc.response import Response
from robot_runtime.storage.arrays import Arrays


@dataclass(frozen=True)
class AdaptiveSettings:
    memory: int = 160  # ticks whose errors are remembered. Saved models have this many rows
    fading: float = 0.985  # what is left of an error after each tick
    resolution: float = 0.5  # rad RMS between two poses of a gait at which their loads count as unrelated
    step_weight: float = 2.0  # of the step to a pose, beside the pose itself
    shared: float = 0.15  # share of each error that applies to every pose
    # Together, these three are stable even if a servo has no lag at all.
    learning_rate: float = 0.35  # share of an error that is learned
    feedback: float = 0.08  # share of the last error that is fed back
    damping: float = 0.03  # of the inverse, so that a sluggish servo is not given huge goals
    judging_seconds: float = 2.0  # over which it is judged whether correcting helps
    trust_seconds: float = 1.0  # from no trust to full trust
    follows: float = 0.15  # a joint that makes less than this share of its goal's moves is blocked or dead
    quiet: float = 1e-5  # rad², too little to judge by


SETTINGS = AdaptiveSettings()


class Adaptive(Controller):
    """Each joint's correction is scaled by its trust, which starts at zero and lasts only while correcting helps.

    The load is a sum of recent errors, each weighted by how near its pose is. They fade, so a gait soon walks the same
    whatever came before it, and there is no covariance to blow up while the robot stands still.
    """

    def __init__(self, robot: Robot, batch: tuple[int, ...] = ()) -> None:
        count, self._robot, self._response = len(robot.servos), robot, Response(robot)
        self._scale, self._fading = (
            1 / (SETTINGS.resolution * np.sqrt(2 * count)),
            SETTINGS.fading ** np.arange(SETTINGS.memory),
        )
        self._inverse_gain = self._response.gain / (self._response.gain**2 + SETTINGS.damping)
        self._forgetting, self._trust_step = (
            robot.period / SETTINGS.judging_seconds,
            robot.period / SETTINGS.trust_seconds,
        )
        self._poses, self._errors = (
            np.zeros((*batch, SETTINGS.memory, 2 * count)),
            np.zeros((*batch, SETTINGS.memory, count)),
        )
        self._bias, self.trust = np.zeros((2, *batch, count))
        self.begin()

    def begin(self) -> None:
        self._reference: Floats | None = None
        # Running means: the error saved by correcting, and how much of each wanted move was made.
        self._saved, self._following = np.zeros((2, *self.trust.shape))
        self._advice = self._surprise = np.zeros_like(self.trust)
        self._straining = np.zeros(self.trust.shape, bool)

    def correct(self, reference: Floats, reading: Reading, sent: Floats) -> Floats:
        if self._reference is not None:
            self._review(self._reference, reading, sent)
        step = reference - (sent if self._reference is None else self._reference)
        self._pose = self._scale * np.concatenate([reference, SETTINGS.step_weight * step], axis=-1)
        apart = self._poses - self._pose[..., None, :]
        weights = self._fading * np.exp(-np.einsum("...i,...i", apart, apart))
        residual = (weights[..., None, :] @ self._errors)[..., 0, :] + self._bias
        self._coasting = self._response.coasting(reading, sent) + residual
        uncorrected = self._coasting + self._response.gain * (reference - sent) + SETTINGS.feedback * self._surprise
        self._advice = _known(self._inverse_gain * (reference - uncorrected)).clip(-MAX_CORRECTION, MAX_CORRECTION)
        self._reference, self._position, self._sent = reference, reading.position, sent
        return reference + self.trust * self._advice

    def arrays(self) -> Arrays:
        return {"poses": self._poses, "lessons": self._errors, "bias": self._bias, "trust": self.trust}

    def _review(self, reference: Floats, reading: Reading, sent: Floats) -> None:
        """Learn from the tick that has just ended, and judge whether correcting helped."""
        gain, position = self._response.gain, np.where(reading.powered, reading.position, np.nan)
        surprise = position - self._coasting - gain * (sent - self._sent)
        self._surprise = _known(surprise).clip(-MAX_CORRECTION, MAX_CORRECTION)
        if not self.learning:
            return
        wanted, made = sent - self._sent, position - self._position
        self._following += self._forgetting * (_known(wanted * (made - SETTINGS.follows * wanted)) - self._following)
        without = position - reference - gain * (sent - reference)
        self._saved += self._forgetting * (_known(without**2 - (without + gain * self._advice) ** 2) - self._saved)
        follows = self._following > -SETTINGS.quiet
        self.trust += self._trust_step * np.where(follows & (self._saved > -SETTINGS.quiet), 1, -1)
        self.trust.clip(0, 1, out=self.trust)
        # Pushing a servo that already gives its all and stands still would only get it released as stalled.
        strained, self._straining = self._straining, self._robot.motors.is_straining(reading.torque, reading.velocity)
        self.trust *= ~(strained & self._straining)
        error = SETTINGS.learning_rate * self._surprise * follows
        self._bias += SETTINGS.shared * error
        for memory, newest in ((self._poses, self._pose), (self._errors, (1 - SETTINGS.shared) * error)):
            memory[..., 1:, :], memory[..., 0, :] = memory[..., :-1, :], newest


def _known(values: Floats) -> Floats:
    """Zero for a servo that did not answer."""
    return np.where(np.isnan(values), 0.0, values)
