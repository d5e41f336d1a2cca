"""A back end of your own. This one only pretends: replace its four methods with calls to your servos' driver."""

import numpy as np

import gaitkeeper as gk


class MyServos(gk.Backend):
    def __init__(self, robot):
        self.servos, self.angles = robot.servos, robot.rest.copy()
        self.powered = np.zeros(len(robot.servos), bool)

    def read(self):
        zeros = np.zeros(len(self.servos))
        volts = np.array([servo.model.voltage for servo in self.servos])
        return gk.Reading(self.angles, zeros, zeros, volts, zeros + 30, self.powered, zeros.astype(int))

    def write(self, goals, seconds):
        self.angles = np.where(self.powered, goals, self.angles)

    def power(self, share):
        self.powered = share > 0
        return np.zeros(len(self.servos), bool)  # none failed to obey

    def close(self):
        self.powered = np.zeros(len(self.servos), bool)


robot = gk.load_robot("spider")
servos = MyServos(robot)
with gk.connect(robot, servos, log="own_backend.mcap", force=True) as rig:
    walk = rig.walk(gk.load_gait(robot), 2)
print(f"Walked {len(walk.ticks)} ticks. Torque is on: {servos.powered.any()}.")
