"""The default method: feel one walk, suppose a damage that explains it, and search for gaits in that imagined robot."""

import time
from dataclasses import replace

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.recovery.diagnosis import diagnose
from robot_runtime.recovery.dreaming import Dream, Shortlist
from robot_runtime.recovery.methods.published import Published
from robot_runtime.recovery.search import Problem, Proposal, Search, Told
from robot_runtime.repertoire.outcomes import Imagination

DIAGNOSIS_SECONDS, SEARCH_SECONDS = 3.0, 8.0  # of CPU time, for a whole recovery
LENGTH, NOISE, KAPPA = 0.3, 0.05, 0.1
SATISFIED, AS_IMAGINED, DISAPPOINTED = 0.85, 0.8, 0.5  # shares of the score expected
PATIENCE = 3  # trials


class Imagining(Search):
    """The first trial is the gait that the robot had. If imagination fails, IT&E takes over."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._fallback = Published(problem)
        self._shortlist: Shortlist | None = None
        self._thought_at = 0  # the number of trials at the last thought
        self._thinking: list[float] = []

    def ask(self) -> Proposal:
        if self.problem.imagination and not self.told:
            return Proposal(self.problem.gait, is_probe=True)
        if self.problem.imagination and self._should_think:
            started, self._thought_at = time.process_time(), len(self.told)
            self._shortlist = self._think(self.problem.imagination, started - sum(self._thinking))
            self._thinking.append(time.process_time() - started)
        if self._shortlist is None or self._disappointed:
            return self._fallback.ask()
        choice, hope = self._choice(self._shortlist)
        return replace(self._shortlist.proposals[choice], expected=hope)

    def tell(self, told: Told) -> None:
        super().tell(told)
        self._fallback.tell(told)

    @property
    def done(self) -> bool:
        if super().done or (self.problem.imagination and not self._thinking):
            return super().done
        if self._shortlist is None or self._disappointed:
            return self._fallback.done
        if not self._imagined:
            return False
        best, hope, first_hope = (
            self.scores.max(),
            self._choice(self._shortlist)[1],
            self._imagined[0].proposal.expected,
        )
        # One bad trial lowers every hope, which is no reason to be content with it.
        may_stop = best >= AS_IMAGINED * (first_hope or 0) or len(self._imagined) >= PATIENCE
        return bool(may_stop and hope > 0 and best >= SATISFIED * hope)

    @property
    def _should_think(self) -> bool:
        """A surprise calls for second thoughts, if there is time for them."""
        if not self._thinking:
            return True
        last, has_time = self.told[-1], sum(self._thinking) + 1.5 * self._thinking[-1] < SEARCH_SECONDS
        hope = last.proposal.expected if self._imagined and last is self._imagined[-1] else None
        return (
            has_time
            and hope is not None
            and last.score < hope - DISAPPOINTED * max(abs(hope), -self.problem.task.enough)
        )

    @property
    def _imagined(self) -> list[Told]:
        """The trials of gaits from the shortlist."""
        return [
            told
            for told in self.told[self._thought_at :]
            if told.proposal.gait.suits is not None and not told.proposal.is_probe
        ]

    @property
    def _disappointed(self) -> bool:
        if self._shortlist is None or len(self._imagined) < PATIENCE:
            return False
        hope = self._shortlist.expected.max()
        return bool(hope <= 0 or max(told.score for told in self._imagined) < DISAPPOINTED * hope)

    def _choice(self, shortlist: Shortlist) -> tuple[int, float]:
        """The gait to try next, and what is expected of it."""
        expected, spread = self._beliefs(shortlist)
        choice = int(np.argmax(expected - shortlist.drawbacks + KAPPA * spread))
        return choice, float(expected[choice])

    def _beliefs(self, shortlist: Shortlist) -> tuple[Floats, Floats]:
        """What is expected of each gait once the trials have corrected imagination, and how unsure that is."""
        gaits = np.array([proposal.gait.parameters for proposal in shortlist.proposals])
        unit = np.abs(shortlist.expected).max()
        if not self._imagined:
            return shortlist.expected, np.full(len(gaits), unit)
        tried = [np.abs(gaits - told.proposal.gait.parameters).sum(axis=1).argmin() for told in self._imagined]
        covariance = matern52(gaits, gaits[tried], LENGTH * np.sqrt(gaits.shape[1]))
        residuals = [told.score for told in self._imagined] - shortlist.expected[tried]
        posterior = Posterior(covariance[tried], residuals, NOISE)
        return shortlist.expected + posterior.mean(covariance), unit * posterior.spread(covariance)

    def _think(self, imagination: Imagination, started: float) -> Shortlist | None:
        problem, walks = self.problem, [told.felt for told in self.told if told.felt][-3:]
        if not walks:
            return None
        diagnosis = diagnose(
            problem.robot, imagination, walks, min(time.process_time() + DIAGNOSIS_SECONDS, started + SEARCH_SECONDS)
        )
        self.diagnosis = str(diagnosis)
        if not diagnosis.fits:
            return None
        dream = Dream(problem, imagination, diagnosis.situation, self.rng(0))
        dream.search(started + SEARCH_SECONDS)
        return dream.shortlist()
