"""IT&E as a recovery method."""

from robot_runtime.recovery.ite import IntelligentTrialAndError
from robot_runtime.recovery.search import Problem, Proposal, Search, Told


class Published(Search):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        repertoire, task = problem.repertoire, problem.task
        self._ite = IntelligentTrialAndError(repertoire, task.prior(repertoire), task.constants)

    def ask(self) -> Proposal:
        cell = self._ite.ask()
        return self.cell(cell, float(self._ite.expected[cell]))

    def tell(self, told: Told) -> None:
        super().tell(told)
        if told.proposal.cell is not None:
            self._ite.tell(told.proposal.cell, told.score)

    @property
    def done(self) -> bool:
        return self._ite.done or super().done
