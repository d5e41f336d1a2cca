"""A policy of your own: a tripod gait for the hexapod, written by hand, that turns as it is told."""

import numpy as np

import gaitkeeper as gk

TRIPODS = np.array([0, 1, 0, 1, 0, 1]) * np.pi
SIDES = np.array([-1, -1, -1, 1, 1, 1])  # the right legs come first
SWING_PER_SPEED, SWING_PER_TURN, LIFT = 1.7, 0.4, 0.2


class Tripod(gk.Policy):
    def reset(self):
        self.phase = 0.0

    def step(self, observation, command):
        self.phase += 2 * np.pi / 8
        swing = SWING_PER_SPEED * command.forward * SIDES - SWING_PER_TURN * command.turning
        hips, lifts = swing * np.cos(self.phase + TRIPODS), LIFT * np.sin(self.phase + TRIPODS)
        return np.column_stack([hips, lifts, -lifts]).ravel()


with gk.connect(gk.load_robot("hexapod"), log="own_policy.mcap", force=True) as rig:
    walk = gk.drive(rig, Tripod(), to=[(1, 0), (1, 1)])
print(f"Reached both places: {walk.reached}, in {walk.seconds:g} s.")
