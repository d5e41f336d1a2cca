"""The default method: probe, suppose a damage that explains the probe, and search for gaits in a robot like that."""

from dataclasses import dataclass, replace

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.diagnosis.diagnose import diagnose
from robot_runtime.gaits.merit import steerability
from robot_runtime.gaits.steering_search import find_steering
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.recovery.methods.published import Published
from robot_runtime.recovery.model_search import HURRIED, THOROUGH, ModelSearch, Shortlist
from robot_runtime.recovery.search import Problem, Proposal, Search, TrialResult


@dataclass(frozen=True)
class ModelBasedSettings:
    searches: int = 2  # the second follows a bad surprise, and has that trial to diagnose from
    walks_diagnosed: int = 2  # the latest
    # The Gaussian process by which trials correct what is expected of the other gaits.
    length: float = 0.3  # over parameters, for each square root of their number
    noise: float = 0.05
    kappa: float = 0.1
    # Shares of the score that was expected.
    satisfied: float = 0.85  # of the next trial's, at which it stops
    as_simulated: float = 0.8  # of the first gait's, below which it does not stop early
    surprised: float = 0.85  # below which it diagnoses again, and searches again if the diagnosis has changed
    disappointed: float = 0.5  # below which, after `patience` trials, IT&E takes over
    patience: int = 3
    steerable: float = 0.3  # rad/s: enough to turn at 0.2 rad/s while walking slowly


SETTINGS = ModelBasedSettings()


class ModelBased(Search):
    """If no diagnosis fits, or simulation keeps being wrong, IT&E takes over.

    A robot that is `in_a_hurry` searches less, and tries gaits that have only a first steering.
    """

    thinks_long = True

    def __init__(self, in_a_hurry: bool = False) -> None:
        self._in_a_hurry = in_a_hurry

    def reset(self, problem: Problem) -> None:
        super().reset(problem)
        self._fallback = Published()
        self._fallback.reset(problem)
        self._shortlist: Shortlist | None = None
        self._fully_steered: set[int] = set()
        self._searches = self._searched_at = 0  # the latter counts the trials before the last search

    def ask(self) -> Proposal:
        if not self.results:
            return Proposal(self.problem.gait, is_probe=True)
        if self._should_search:
            self._searches += 1
            if shortlist := self._search():
                self._shortlist, self._searched_at, self._fully_steered = shortlist, len(self.results), set()
        if self._shortlist is None or self._disappointed:
            return self._fallback.ask()
        while (choice := self._choice(self._shortlist))[0] not in self._fully_steered:
            self._steer_fully(self._shortlist, choice[0])
        return replace(self._shortlist.proposals[choice[0]], expected=choice[1])

    def tell(self, result: TrialResult) -> None:
        super().tell(result)
        self._fallback.tell(result)

    @property
    def done(self) -> bool:
        if super().done or self._should_search:
            return super().done
        if self._shortlist is None or self._disappointed:
            return self._fallback.done
        if not self._tried:
            return False
        best, hope = self.ranking[0].score, self._choice(self._shortlist)[1]
        # One bad trial lowers every hope, which is no reason to be content with it.
        as_simulated = best >= SETTINGS.as_simulated * (self._tried[0].proposal.expected or 0)
        may_stop = as_simulated or len(self._tried) >= SETTINGS.patience
        return bool(may_stop and hope > 0 and best >= SETTINGS.satisfied * hope)

    @property
    def _should_search(self) -> bool:
        if not self._searches or self._searches == SETTINGS.searches:
            return not self._searches
        last = self.results[-1]
        hope = last.proposal.expected if self._tried and last is self._tried[-1] else None
        scale = max(abs(hope or 0), -self.problem.task.enough)
        return hope is not None and last.score < hope - (1 - SETTINGS.surprised) * scale

    @property
    def _tried(self) -> list[TrialResult]:
        """The trials of gaits from the shortlist."""
        since = self.results[self._searched_at :]
        return [result for result in since if result.proposal.gait.suits is not None and not result.proposal.is_probe]

    @property
    def _disappointed(self) -> bool:
        if self._shortlist is None or len(self._tried) < SETTINGS.patience:
            return False
        hope = self._shortlist.expected.max()
        return bool(hope <= 0 or max(result.score for result in self._tried) < SETTINGS.disappointed * hope)

    def _choice(self, shortlist: Shortlist) -> tuple[int, float]:
        """The gait to try next, and what is expected of it."""
        expected, spread = self._beliefs(shortlist)
        choice = int(np.argmax(expected - shortlist.drawbacks + SETTINGS.kappa * spread))
        return choice, float(expected[choice])

    def _beliefs(self, shortlist: Shortlist) -> tuple[Floats, Floats]:
        """What is expected of each gait once the trials have corrected simulation, and how unsure that is."""
        gaits = np.array([proposal.gait.parameters for proposal in shortlist.proposals])
        unit = np.abs(shortlist.expected).max()
        if not self._tried:
            return shortlist.expected, np.full(len(gaits), unit)
        tried = [np.abs(gaits - result.proposal.gait.parameters).sum(axis=1).argmin() for result in self._tried]
        covariance = matern52(gaits, gaits[tried], SETTINGS.length * np.sqrt(gaits.shape[1]))
        residuals = [result.score for result in self._tried] - shortlist.expected[tried]
        posterior = Posterior(covariance[tried], residuals, SETTINGS.noise)
        return shortlist.expected + posterior.mean(covariance), unit * posterior.spread(covariance)

    def _search(self) -> Shortlist | None:
        walks = [result.trajectory for result in self.results if result.trajectory][-SETTINGS.walks_diagnosed :]
        if not walks:
            return None
        diagnosis = diagnose(self.problem.simulator, walks)
        if diagnosis == self.diagnosis:
            return None
        self.diagnosis = diagnosis if diagnosis.fits else self.diagnosis or diagnosis
        settings = HURRIED if self._in_a_hurry else THOROUGH
        return ModelSearch(self.problem, diagnosis.situation, self.rng(0), settings).run() if diagnosis.fits else None

    def _steer_fully(self, shortlist: Shortlist, row: int) -> None:
        """Only a gait that is about to be tried is worth the time. If it steers badly, it loses its place."""
        self._fully_steered.add(row)
        if (proposal := shortlist.proposals[row]).gait.steering and not self._in_a_hurry:
            gait = find_steering(self.problem.simulator, proposal.gait, proposal.gait.situation, 0.0)
            assert gait.steering
            shortlist.proposals[row] = replace(proposal, gait=gait)
            shortlist.drawbacks[row] += shortlist.expected[row] * (1 - steerability(gait.steering, SETTINGS.steerable))
