"""What the daemon does when it moves. Each job runs until it ends, or until a command interrupts it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from firmware_bridge.errors import RunFailed
from firmware_bridge.units import Floats
from robot_runtime.control.records import Event
from robot_runtime.control.rig import Rig
from robot_runtime.daemon.memory import OWN, Memory, SavedTrial
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.learning.arcs import ArcLearner
from robot_runtime.learning.learner import Learner, Lesson
from robot_runtime.learning.on_rig import walk_on_rig
from robot_runtime.recovery.procedure import run_recovery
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

    def walk(self, rig: Rig, seconds: float) -> Event | None:
        """Returns what stopped the walk early, if anything did."""
        return rig.walk(self.gaits[self.gait_name], seconds, record=False).stopped_by

    def recover(self, rig: Rig, method: str, max_trials: int) -> str:
        def finished(search: Search) -> bool:
            self.trials = tuple(map(SavedTrial.of, search.told))
            self.memory.change(trials=list(self.trials))
            self.progress = f"trial {len(self.trials) + 1}"
            return search.done

        if self.problem is None:
            raise RunFailed("There is no repertoire to recover with.")
        self.mark_damaged(rig)
        problem, earlier = replace(self.problem, gait=self.gaits[self.gait_name]), self.memory.saved.trials
        self.trials, self.progress = tuple(earlier), "feeling the damage"
        recovery = run_recovery(rig, problem, method, max_trials, finished, earlier=[trial.told() for trial in earlier])
        self._adopt("recovered", recovery.gait, trials=[])
        before, after = (
            problem.task.describe(problem.task.score(walk)) for walk in (recovery.damaged, recovery.recovered)
        )
        felt = f" It felt like {recovery.diagnosis}." if recovery.diagnosis else ""
        if recovery.chosen.is_probe:
            return f"Found nothing better in {len(self.trials)} trials, and keeps the gait it had: {after}.{felt}"
        return f"Recovered in {len(self.trials)} trials, from {before} to {after}.{felt}"

    def learn(self, rig: Rig, trials: int, seconds: float | None) -> str:
        """The present gait is the first trial, so the learned one is never known to be worse."""
        gait = self.gaits[self.gait_name]
        lesson = Lesson(
            robot=self.robot.identity,
            generator=gait.generator,
            learner="default",
            imc=gait.imc or "adaptive",
            seconds=seconds or self.robot.trial_seconds,
            start=gait.parameters,
        )
        learner = ArcLearner(self.robot, lesson)
        while (done := len(learner.tried)) < trials:
            self.progress = f"trial {done + 1} of {trials}"
            parameters = rig.while_standing(_ask, learner)
            learner.tell(parameters[None], walk_on_rig(rig, learner, parameters))
            if learner.best == done and learner.courses.sound[done]:
                self._adopt("learned", learner.best_gait().model_copy(update={"suits": gait.suits}))
        return f"Learned a gait of fitness {learner.fitness.max():.3g} m², from {learner.fitness[0]:.3g}."

    def mark_damaged(self, rig: Rig) -> None:
        if self.memory.saved.healthy_gait is None:
            self.memory.change(healthy_gait=self.gait_name)
            rig.models.folder = self.memory.models_folder

    def mark_repaired(self) -> None:
        self.trials = ()
        self.memory.change(
            gait=self.memory.saved.healthy_gait or self.gait_name, healthy_gait=None, absent=[], trials=[]
        )

    def _adopt(self, name: str, gait: Gait, **changes: object) -> None:
        name = "learned while damaged" if name == "learned" and self.memory.saved.healthy_gait else name
        self.memory.change(gait=name, gaits=self.memory.saved.gaits | {name: gait}, **changes)


def _ask(learner: Learner) -> Floats:
    return learner.ask()[0]
