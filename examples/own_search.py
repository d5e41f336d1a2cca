"""A recovery method of your own: try the fastest cell that is unlike all those tried so far."""

import numpy as np

import gaitkeeper as gk

TRIALS, UNLIKE = 4, 0.5


class Spread(gk.Search):
    def ask(self):
        repertoire = self.problem.repertoire
        promise = repertoire.performance.copy()
        for result in self.results:
            promise[np.linalg.norm(repertoire.descriptors - result.proposal.descriptor, axis=1) < UNLIKE] = 0
        return self.cell(int(promise.argmax()))

    @property
    def done(self):
        return len(self.results) >= TRIALS


robot = gk.load_robot("spider")
with gk.connect(robot, "batch", log="own_search.mcap", force=True) as rig:
    rig.damage("remove:leg1")
    recovery = gk.recover(rig, gk.load_repertoire(robot), gk.load_gait(robot), Spread())
print(recovery.describe())
