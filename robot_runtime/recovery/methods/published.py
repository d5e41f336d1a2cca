"""IT&E as a recovery method."""

from robot_runtime.recovery.ite import IntelligentTrialAndError
from robot_runtime.recovery.search import Problem, Proposal, Search, TrialResult


class Published(Search):
    def reset(self, problem: Problem) -> None:
        super().reset(problem)
        repertoire, task = problem.repertoire, problem.task
        self._ite = IntelligentTrialAndError(repertoire, task.prior(repertoire), task.constants)

    def ask(self) -> Proposal:
        cell = self._ite.ask()
        return self.cell(cell, float(self._ite.expected[cell]))

    def tell(self, result: TrialResult) -> None:
        super().tell(result)
        if result.proposal.cell is not None:
            self._ite.tell(result.proposal.cell, result.score)

    @property
    def done(self) -> bool:
        return self._ite.done or super().done
