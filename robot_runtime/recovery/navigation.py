"""`goto`: plans over a repertoire of short walks, and corrects what it expects of them as it goes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from firmware_bridge.errors import BadInput, RunFailed, UnsafeGait
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.description.robot import Robot
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.pose.source import Pose
from robot_runtime.recovery.diagnosis import diagnose
from robot_runtime.repertoire.outcomes import Felt, Imagination
from robot_runtime.repertoire.repertoire import Repertoire

FIRST_STEPS = 60  # how many first steps are followed by every second one
LENGTH, NOISE = 0.25, 0.1  # of the correction, over an action's parameters per √size
DIAGNOSIS_SECONDS, IMAGINING_SECONDS = 3.0, 9.0
MAX_DISTANCE = 1000.0


class Planner:
    """Ask for a step towards a place, walk it, tell what came of it. Places are complex: forward plus i times left."""

    def __init__(self, repertoire: Repertoire, learning: bool = True) -> None:
        self._repertoire, self._learning = repertoire, learning
        self._prior = self._expected = np.column_stack([repertoire.descriptors, repertoire.turns])
        self.usable = np.ones(len(repertoire), bool)
        self.suits: list[str] | None = None
        self._cells: list[int] = []
        self._seen: list[list[float]] = []

    def ask(self, target: complex, tolerance: float) -> int:
        """The step that arrives, or else the first of the two that come closest."""
        cells = np.flatnonzero(self.usable)
        if not len(cells):
            raise RunFailed("No step in the repertoire is safe on this robot. Build it again, with more evaluations.")
        ends, turns = self._expected[cells, 0] + 1j * self._expected[cells, 1], self._expected[cells, 2]
        left = np.abs(target - ends)
        if left.min() < tolerance / 2:
            return int(cells[left.argmin()])
        firsts = np.argsort(left)[:FIRST_STEPS]
        firsts = np.union1d(firsts, np.argsort(-np.cos(np.angle(target - ends) - turns))[:FIRST_STEPS])
        after = np.abs(((target - ends) * np.exp(-1j * turns))[firsts, None] - ends).min(axis=1)
        return int(cells[firsts[np.argmin(after + 0.25 * left[firsts])]])

    def tell(self, cell: int, end: complex, turn: float) -> None:
        self._cells.append(cell)
        self._seen.append([end.real, end.imag, turn])
        self._correct()

    def _correct(self) -> None:
        self._expected = self._prior
        if self._learning and self._cells:
            gaits = self._repertoire.parameters / np.sqrt(self._repertoire.parameters.shape[1])
            places = self._repertoire.descriptors
            # Gaits that end near each other, or that are alike, go wrong in like ways.
            covariance = (matern52(gaits, gaits[self._cells], LENGTH) + matern52(places, places[self._cells], 0.4)) / 2
            residuals = self._seen - self._prior[self._cells]
            residuals[:, 2] = np.angle(np.exp(1j * residuals[:, 2]))
            self._expected = self._prior + Posterior(covariance[self._cells], residuals, NOISE).mean(covariance)

    def reimagined(self, robot: Robot, imagination: Imagination, felt: Felt) -> "Planner":
        """Expect of each step what it does on a robot that feels as this one did."""
        started, repertoire = time.process_time(), self._repertoire
        diagnosis = diagnose(robot, imagination, [felt], started + DIAGNOSIS_SECONDS)
        if diagnosis.fits and diagnosis.situation and list(map(str, diagnosis.situation)) != self.suits:
            self.suits, self._prior = [str(damage) for damage in diagnosis.situation], self._prior.copy()
            # Either diagnosis may be the wrong one, so a step that an earlier one ruled out stays out.
            allowed, self.usable = self.usable, np.zeros(len(repertoire), bool)
            order = np.random.default_rng(0).permutation(np.flatnonzero(allowed))
            for cells in np.array_split(np.concatenate([self._cells, order]).astype(int), 1 + len(order) // 100):
                walks = repertoire.header.generator, repertoire.parameters[cells], repertoire.header.trial_seconds
                outcomes = imagination.evaluate(*walks, diagnosis.situation)
                self._prior[cells] = np.column_stack([outcomes.end.real, outcomes.end.imag, outcomes.turn])
                steady = outcomes.steady & imagination.evaluate(*walks, diagnosis.situation, 1).steady
                self.usable[cells] = allowed[cells] & outcomes.sound & steady
                if time.process_time() > started + IMAGINING_SECONDS:
                    break
            self._correct()
        return self


@dataclass(frozen=True)
class Journey:
    """`path` is where the robot stood before each step and after the last, in the frame of its start."""

    target: complex
    reached: bool
    path: list[complex]
    walks: list[Walk]
    diagnosis: list[str] | None

    def summary(self) -> dict[str, Any]:
        return {
            "reached": self.reached,
            "actions": len(self.walks),
            "distance": abs(self.target - self.path[-1]),
            "path": [[place.real, place.imag] for place in self.path],
            "diagnosis": self.diagnosis and ", ".join(self.diagnosis),
        }


def navigate(
    rig: Rig,
    repertoire: Repertoire,
    target: complex,
    imagination: Imagination | None,
    tolerance: float = 0.2,
    max_actions: int = 60,
    learning: bool = True,
    on_step: Callable[[complex], None] | None = None,
) -> Journey:
    """The robot is never put back. A fall, or tracking that stays lost, ends the journey."""
    if rig.robot.mounted or not abs(target) <= MAX_DISTANCE:
        raise BadInput(f"goto needs a robot that walks, and a target within {MAX_DISTANCE:g} m.")
    rig.require_pose("goto")
    repertoire.require_fit(rig.robot)
    repertoire.require_kind("xy", "goto")
    planner, walks = Planner(repertoire, learning), list[Walk]()
    rig.thinker.warm_up()
    origin = here = rig.locate()
    path = [0j]
    if learning and imagination and rig.loop.health.missing.any():
        # A first step taken on trust could topple a robot that is known to lack a leg.
        standing = rig.stand()
        angles = np.array([tick.senses.reading.position for tick in standing])
        felt = Felt(np.array([tick.goals for tick in standing]), angles, None)
        planner = rig.while_standing(planner.reimagined, rig.robot, imagination, felt)
    while abs(target - path[-1]) > tolerance and len(walks) < max_actions:
        heading = np.exp(1j * (here.heading - origin.heading))
        cell = planner.ask(complex((target - path[-1]) / heading), tolerance)
        try:
            walk = rig.step(
                repertoire.gait(cell).model_copy(update={"suits": planner.suits}), repertoire.header.trial_seconds
            )
        except UnsafeGait:
            planner.usable[cell] = False
            continue
        walks.append(walk)
        if walk.stopped_by:
            raise RunFailed(
                f"After {len(walks)} steps, {abs(target - path[-1]):.2f} m short, {walk.stopped_by.message}."
            )
        before, here = here, rig.locate()
        planner.tell(cell, _place(here, before), float(here.heading - before.heading))
        path.append(_place(here, origin))
        if on_step:
            on_step(path[-1])
        if learning and imagination and len(walks) == 1 and walk.felt:
            planner = rig.while_standing(planner.reimagined, rig.robot, imagination, walk.felt)
    return Journey(target, abs(target - path[-1]) <= tolerance, path, walks, planner.suits)


def _place(pose: Pose, origin: Pose) -> complex:
    return complex(*pose.travel_since(origin))
