"""What the daemon does when it moves. Each job runs until it ends, or until a command interrupts it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from firmware_bridge.errors import RunFailed, unknown
from robot_runtime.control.rig import Rig
from robot_runtime.core.events import Event
from robot_runtime.core.pilot import StraightAhead
from robot_runtime.daemon.memory import OWN, Memory, SavedTrial
from robot_runtime.description.robot import Robot
from robot_runtime.driving.drive import Drive, Observers
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.merit import is_clearly_better
from robot_runtime.learning.arcs import ArcLearner
from robot_runtime.learning.choice import choose_gait
from robot_runtime.learning.learner import LearningSettings
from robot_runtime.learning.trials import RigWalker, run_trials
from robot_runtime.recovery.procedure import Recovery, run_recovery
from robot_runtime.recovery.search import Problem, Search


@dataclass
class Jobs:
    """`problem` is what a recovery starts from, if the robot has a repertoire. `trials` are the last recovery's."""

    robot: Robot
    memory: Memory
    given_gaits: Mapping[str, Gait]
    problem: Problem | None
    trials: tuple[SavedTrial, ...] = ()
    progress: str = ""

    @property
    def gaits(self) -> dict[str, Gait]:
        return {**self.memory.saved.gaits, **self.given_gaits}

    @property
    def gait_name(self) -> str:
        return self.memory.saved.gait if self.memory.saved.gait in self.gaits else OWN

    def choose_gait(self, name: str) -> None:
        if name not in self.gaits:
            raise unknown("gait", name, self.gaits)
        self.memory.change(gait=name)

    def walk(
        self,
        rig: Rig,
        seconds: float,
        hold: bool,
        on_damage: Callable[[Event], None],
        on_recovered: Callable[[str], None],
    ) -> Event | None:
        """Returns what stopped the walk early, if anything did. The two functions hear of a recovery on the way."""

        def damaged(event: Event) -> None:
            self.note_damage(rig)
            on_damage(event)

        def recovered(recovery: Recovery) -> None:
            on_recovered(self._conclude(recovery))

        steered = hold and rig.can_hold_line
        observers = Observers(damaged, self._show_trials, recovered)
        drive = Drive(rig, StraightAhead(), self.problem if steered else None, observers, steered)
        return drive.run(self.gaits[self.gait_name], seconds, (), rig.handling.on_fault != "continue", False).stopped_by

    def recover(self, rig: Rig, method: str, max_trials: int, is_confined: bool) -> str:
        """A robot that `is_confined` has no room for a confirming walk that is longer than a trial."""

        def finished(search: Search) -> bool:
            self._show_trials(search)
            self.memory.change(trials=list(self.trials))
            return search.done

        if self.problem is None:
            raise RunFailed("There is no repertoire to recover with.")
        self.mark_damaged(rig)
        problem, earlier = replace(self.problem, gait=self.gaits[self.gait_name]), self.memory.saved.trials
        self.trials, self.progress = tuple(earlier), "probing the damage"
        results, confirming = (
            [trial.result() for trial in earlier],
            problem.repertoire.header.trial_seconds * is_confined,
        )
        return self._conclude(run_recovery(rig, problem, method, max_trials, finished, None, results, confirming))

    def learn(self, rig: Rig, trials: int, seconds: float | None) -> str:
        """The present gait is the first trial, and gives way only to one that is clearly better."""
        gait = self.gaits[self.gait_name]
        settings = LearningSettings(
            robot=self.robot.identity,
            generator=gait.generator,
            learner="default",
            imc=gait.imc or "adaptive",
            seconds=seconds or self.robot.trial_seconds,
            start=gait.parameters,
        )
        learner = ArcLearner(self.robot, settings)

        def after_each() -> None:
            done, best, ends = len(learner.tried), learner.best, learner.measures.end.real / settings.seconds
            self.progress = f"trial {done + 1} of {trials}" if done < trials else "steering the best gait"
            if best == done - 1 and learner.measures.feasible[best] and is_clearly_better(ends[best], ends[0]):
                self._adopt("learned", learner.best_gait().model_copy(update={"suits": gait.suits}))

        self.progress, walker = f"trial 1 of {trials}", RigWalker(rig, learner)
        run_trials([learner], walker, trials, after_each)
        if not learner.measures.feasible.any():
            raise RunFailed("Every gait fell, or was refused in its rehearsal. The robot keeps the gait that it had.")
        assert rig.simulator
        best, chosen = rig.while_standing(
            choose_gait, learner, rig.simulator, walker.evidence(learner.tried[learner.best])
        )
        self._adopt("learned", chosen.model_copy(update={"suits": chosen.suits or gait.suits}))
        return f"Learned a gait of fitness {learner.fitness[best]:.3g} m², from {learner.fitness[0]:.3g}."

    def note_damage(self, rig: Rig) -> None:
        """The trials of an unfinished recovery were of the robot as it was before."""
        self.mark_damaged(rig)
        self.memory.change(trials=[])

    def mark_damaged(self, rig: Rig) -> None:
        if self.memory.saved.healthy_gait is None:
            self.memory.change(healthy_gait=self.gait_name)
            rig.models.folder = self.memory.models_folder

    def mark_repaired(self) -> None:
        self.trials = ()
        self.memory.change(
            gait=self.memory.saved.healthy_gait or self.gait_name, healthy_gait=None, absent=[], trials=[]
        )

    def _show_trials(self, search: Search) -> None:
        self.trials, self.progress = tuple(map(SavedTrial.of, search.results)), f"trial {len(search.results) + 1}"

    def _conclude(self, recovery: Recovery) -> str:
        self._adopt("recovered", recovery.gait, trials=[])
        self.progress = ""
        return recovery.describe() + (f" Diagnosis: {recovery.diagnosis}." if recovery.diagnosis else "")

    def _adopt(self, name: str, gait: Gait, **changes: object) -> None:
        name = "learned while damaged" if name == "learned" and self.memory.saved.healthy_gait else name
        self.memory.change(gait=name, gaits=self.memory.saved.gaits | {name: gait}, **changes)
