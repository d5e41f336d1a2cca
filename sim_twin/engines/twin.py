"""The twin: PyBullet, standing in for the real robot."""

import math
import os
import sys
import time
import weakref
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose
from sim_twin.engines.bullet_bodies import Parts, add_ballasted_robot, add_geared_robot, add_ground
from sim_twin.engines.engine import GROUNDED, JAM_STRENGTH, Engine, State
from sim_twin.engines.rotors import GEAR_RATIO, stable_step
from sim_twin.world import GRAVITY, World

MAX_STEP, MIN_STEP = 1 / 160, 1 / 240  # a body that would need a shorter step gets geared rotors instead
GROUND_REACH = 50.0  # metres; the ground is moved along beneath the robot
GLANCE_SECONDS = 0.02  # between looks at the contacts, because looking is slow
GUI_PACE = 0.7  # share of a tick spent animating it, so that the next one is not late


@cache
def _import_pybullet() -> ModuleType:
    # PyBullet's C code prints its build date on import.
    stderr = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        import pybullet
    except ImportError:
        raise BadInput("The twin needs PyBullet. Run `pip install pybullet`, or use --backend batch.") from None
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
    return pybullet


class TwinEngine(Engine):
    """Applies the servo law as a torque at every step, because PyBullet's own motor is rigid."""

    _ground: int
    _ground_at: tuple[float, float]

    def __init__(self, robot: Robot, world: World | None = None, gui: bool = False, max_step: float = MAX_STEP) -> None:
        if gui and sys.platform == "linux" and not os.environ.get("DISPLAY"):
            raise BadInput("--gui needs a display, and DISPLAY is not set. Run without --gui.")
        self._bullet = _import_pybullet()
        self._id = self._bullet.connect(self._bullet.GUI if gui else self._bullet.DIRECT)
        self._gui, self._disconnect = gui, weakref.finalize(self, self._bullet.disconnect, self._id)
        stable = stable_step(robot)
        self._geared = stable < MIN_STEP
        longest = max_step if self._geared else min(max_step, stable)
        self.step_seconds = robot.period / math.ceil(robot.period / longest - 1e-9)
        self._glance_steps = max(1, round(GLANCE_SECONDS / self.step_seconds))
        super().__init__(robot, world)

    def step(self, setpoints: Floats) -> None:
        bullet, client, robot, joints = self._bullet, self._id, self._robot, self._shafts
        motors, torque_mode = self._driven, self._bullet.TORQUE_CONTROL
        started, free = time.monotonic(), np.flatnonzero(np.isnan(self._jams[self._joints])).tolist()
        for count, row in enumerate(setpoints[:, self._joints], 1):
            angles, speeds = self._joint_state()
            torque = motors.torque(row - angles, speeds)
            if not motors.is_plain:
                grips = motors.friction_at(torque)[free].tolist()
                bullet.setJointMotorControlArray(
                    robot, free, bullet.VELOCITY_CONTROL, forces=grips, physicsClientId=client
                )
            torques = (torque / GEAR_RATIO if self._geared else torque).tolist()
            bullet.setJointMotorControlArray(robot, joints, torque_mode, forces=torques, physicsClientId=client)
            bullet.stepSimulation(client)
            if count % self._glance_steps == 0:
                self._note_contacts(self._touching())
            if self._gui:
                time.sleep(max(0, started + count * self.step_seconds * GUI_PACE - time.monotonic()))
        self._keep_ground_beneath()
        if self._gui:
            *_, yaw, pitch, distance, _ = bullet.getDebugVisualizerCamera(client)
            bullet.resetDebugVisualizerCamera(distance, yaw, pitch, self.pose().position, client)

    def pose(self) -> Pose:
        centre = self._bullet.getBasePositionAndOrientation(self._robot, self._id)
        position, orientation = self._bullet.multiplyTransforms(*centre, *self._bullet.invertTransform(*self._centre))
        return Pose(np.array(position), np.array(orientation))

    def _touching(self) -> list[bool]:
        grounded, itself = set(), False
        for point in self._bullet.getContactPoints(self._robot, physicsClientId=self._id):
            other, link, distance, force = point[2], point[3] + 1, point[8], point[9]
            if other == self._robot:
                itself |= force > 0
            elif force > 0 or distance < GROUNDED:
                grounded.add(link)
        return [*(foot in grounded for foot in self._feet), not grounded.isdisjoint(self._trunk), itself]

    def close(self) -> None:
        self._disconnect()

    def _keep_ground_beneath(self) -> None:
        x, y, _ = self._bullet.getBasePositionAndOrientation(self._robot, self._id)[0]
        if math.dist((x, y), self._ground_at) > GROUND_REACH / 2:
            self._ground_at = x, y
            self._bullet.resetBasePositionAndOrientation(self._ground, (x, y, 0), (0, 0, 0, 1), self._id)

    def _joint_state(self) -> tuple[Floats, Floats]:
        states = self._bullet.getJointStates(self._robot, self._indices, self._id) or ()
        angles = np.array([state[0] for state in states])
        if not self._geared:
            return angles, np.array([state[1] for state in states])
        # The solver leaves a light link rattling a little against its rotor, whose speed is the true one.
        rotors = self._bullet.getJointStates(self._robot, self._shafts, self._id) or ()
        return angles, np.array([state[1] for state in rotors]) / GEAR_RATIO

    def _state(self) -> State:
        velocity, spin = np.array(self._bullet.getBaseVelocity(self._robot, self._id))
        return State(self.pose(), velocity, spin, *self._joint_state())

    def _load(self, state: State) -> None:
        bullet, here = self._bullet, {"physicsClientId": self._id}
        bullet.resetSimulation(**here)
        bullet.setGravity(0, 0, -GRAVITY, **here)
        bullet.setPhysicsEngineParameter(fixedTimeStep=self.step_seconds, deterministicOverlappingPairs=1, **here)
        self._ground_at = state.pose.position[0], state.pose.position[1]
        self._ground = add_ground(bullet, self._id, self.robot, self.world.friction, self._ground_at, GROUND_REACH)
        self._load_robot()
        centre = bullet.multiplyTransforms(state.pose.position, state.pose.orientation, *self._centre)
        bullet.resetBasePositionAndOrientation(self._robot, *centre, **here)
        bullet.resetBaseVelocity(self._robot, state.velocity, state.spin, **here)
        for joint in self._indices:
            bullet.resetJointState(self._robot, joint, state.angles[joint], state.speeds[joint], **here)
            if self._geared:
                bullet.resetJointState(self._robot, self._shafts[joint], 0, GEAR_RATIO * state.speeds[joint], **here)
        self._refit()
        if self._gui:
            bullet.configureDebugVisualizer(bullet.COV_ENABLE_GUI, 0, **here)
            bullet.resetDebugVisualizerCamera(1.0, 30, -30, state.pose.position, **here)

    def _load_robot(self) -> None:
        bullet, here, count = self._bullet, {"physicsClientId": self._id}, len(self._joints)
        motors = self.robot.motors[self._joints]
        parts = Parts(
            self.world.body, self._stops, motors, motors.stepped_inertia(self.step_seconds), self.robot.mounted
        )
        self._robot = (add_geared_robot if self._geared else add_ballasted_robot)(bullet, self._id, parts)
        self._indices = list(range(count))
        self._shafts = [joint + count * self._geared for joint in self._indices]  # where the motors push
        self._centre = bullet.getDynamicsInfo(self._robot, -1, **here)[3:5]
        for first, second in self._never_collide:
            bullet.setCollisionFilterPair(self._robot, self._robot, first - 1, second - 1, 0, **here)

    def _refit(self) -> None:
        bullet, here = self._bullet, {"physicsClientId": self._id}
        free = np.isnan(self._jams)
        self._driven = self._free_motors()
        healthy = self.robot.motors
        for index, joint in enumerate(self._joints):
            if free[joint]:
                mode, settings = bullet.VELOCITY_CONTROL, {"force": self.motors.friction[joint]}
            else:
                mode, settings = (
                    bullet.POSITION_CONTROL,
                    {
                        "targetPosition": self._jams[joint],
                        "force": JAM_STRENGTH * healthy.torque_limit[joint],
                        "maxVelocity": healthy.top_speed[joint],
                    },
                )
            bullet.setJointMotorControl2(self._robot, index, mode, **settings, **here)
