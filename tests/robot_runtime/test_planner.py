from dataclasses import replace

import numpy as np

import gaitkeeper as gk
from robot_runtime.core.simulator import open_loop_goals
from robot_runtime.driving.planner import Planner
from robot_runtime.repertoire.repertoire import ARRAYS
from sim_twin.simulator import EngineSimulator


def test_a_step_that_nearly_topples_the_robot_stays_ruled_out_when_the_diagnosis_changes(hexapod):
    steps, simulator, tripod = gk.load_steps(hexapod), EngineSimulator(hexapod), gk.load_gait(hexapod)
    steps = replace(steps, **{name: getattr(steps, name)[::15] for name in ARRAYS})
    goals = open_loop_goals(hexapod, tripod.generator, np.array([tripod.parameters]), 3)
    planner, risky = Planner(steps), np.zeros(len(steps), bool)
    for spec in ("remove:leg2", "remove:leg1"):
        damage = (gk.Damage.parse(spec),)
        planner.rediagnosed(simulator, simulator.play(goals, damage).row(0))
        walks = simulator.evaluate(steps.header.generator, steps.parameters, steps.header.trial_seconds, damage)
        risky |= ~walks.steady
        assert planner.suits == [spec]
        assert planner.usable.any() and not planner.usable[risky].any()
    assert (risky & walks.steady & walks.feasible).any()  # the second diagnosis alone would have allowed some
