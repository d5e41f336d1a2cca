"""What both engines share: the robot's state, damage in mid-run, and rollouts."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.servos.motors import Motors
from firmware_bridge.simulated.mechanism import Mechanism
from firmware_bridge.units import Flags, Floats
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose
from sim_twin.engines.overlaps import never_collide
from sim_twin.world import World

STOP_MARGIN = 0.2  # rad beyond a joint's range at which it meets a hard stop
GROUNDED = 0.002  # metres; a foot that chatters this close to the ground is standing on it
JAM_STRENGTH = 20.0  # how many times stronger than its servo a jam is


@dataclass(frozen=True)
class State:
    """The base's pose and velocities, as its engine keeps them, and the attached joints' angles and speeds."""

    pose: Pose
    velocity: Floats
    spin: Floats
    angles: Floats
    speeds: Floats


class Rollouts(NamedTuple):
    """Many walks from one start, with leading axes (walks, ticks). `poses` has one more entry, for the start."""

    poses: Pose
    contacts: Floats
    angles: Floats
    speeds: Floats


class Engine(Mechanism):
    """One robot in a physics engine."""

    def __init__(self, robot: Robot, world: World | None = None) -> None:
        self.robot = robot
        self._adopt(world or World(robot.body))
        self.motors, self._jams = robot.motors, np.full(len(robot.servos), np.nan)
        self.place(robot.stand)

    @property
    def steps_per_tick(self) -> int:
        return round(self.robot.period / self.step_seconds)

    def place(self, angles: Floats) -> None:
        """The world is built anew, so nothing carries over."""
        self._load(self._placed(angles))
        self._touched, self._looks = np.zeros(len(self._feet) + 2), 0

    def contacts(self) -> Floats:
        """As in `GroundTruth`, since the last call."""
        shares = self._touched / max(self._looks, 1)
        self._touched, self._looks = np.zeros_like(shares), 0
        return shares

    def _note_contacts(self, touching: Flags | list[bool]) -> None:
        self._touched += touching
        self._looks += 1

    def fit(self, motors: Motors, jams: Floats) -> None:
        self.motors, self._jams = motors, jams
        self._refit()

    def joint_state(self) -> tuple[Floats, Floats]:
        angles, speeds = self._joint_state()
        return self._per_servo(angles), self._per_servo(speeds)

    def reshape(self, damage: Damage, joints: Flags) -> None:
        state, before = self._state(), self._joints
        self._adopt(self.world.damaged(damage, [self.robot.joints[joint] for joint in np.flatnonzero(joints)]))
        kept = self.attached[before]
        self._load(replace(state, angles=state.angles[kept], speeds=state.speeds[kept]))

    def _free_motors(self) -> Motors:
        """Those of the attached joints. A jammed one gives nothing."""
        return self.motors.scaled(np.isnan(self._jams).astype(float))[self._joints]

    def _per_servo(self, values: Floats) -> Floats:
        """From one value per attached joint to one per servo."""
        spread = np.zeros((*values.shape[:-1], len(self.attached)))
        spread[..., self._joints] = values
        return spread

    def _placed(self, angles: Floats) -> State:
        angles = np.where(np.isnan(self._jams), angles, self._jams)[self._joints]
        height = self.robot.settings.mounted_at
        position = np.array([0, 0, self._clearance(*angles) if height is None else height])
        return State(Pose(position, np.array([0.0, 0, 0, 1])), np.zeros(3), np.zeros(3), angles, 0 * angles)

    def _adopt(self, world: World) -> None:
        self.world = world
        # Each batch of gaits starts from the same pose, and this costs as much as a gait.
        self._clearance = lru_cache(maxsize=1)(lambda *angles: world.body.clearance(np.array(angles)))
        names = {hinge.name for hinge in world.body.hinges}
        self.attached = np.array([joint in names for joint in self.robot.joints])
        self._joints = np.flatnonzero(self.attached)
        self._stops = np.column_stack([self.robot.lower - STOP_MARGIN, self.robot.upper + STOP_MARGIN])[self._joints]
        link_of = {int(joint): link for link, joint in enumerate(self._joints, 1)}
        legs = [[link_of[joint] for joint in leg if joint in link_of] for leg in self.robot.legs.values()]
        self._feet = [leg[-1] if leg else None for leg in legs]
        self._trunk = sorted(set(range(len(world.body.links))).difference(*legs))
        self._never_collide = never_collide(world.body, self.robot.stand[self._joints])

    def rollouts(self, settling: Floats, walks: Floats) -> Rollouts:
        """Set the robot down, let it settle, and play one row of `walks`; then the next.

        Both arguments hold setpoints for every step: (steps, joints) and (walks, steps, joints).
        """
        poses, ticks = [], []
        for setpoints in walks:
            self.place(self.robot.stand)
            self.step(settling)
            self.contacts()
            path = [self.pose()]
            for rows in setpoints.reshape(-1, self.steps_per_tick, setpoints.shape[-1]):
                self.step(rows)
                path.append(self.pose())
                ticks.append((self.contacts(), *self.joint_state()))
            poses.append(Pose.stack(path))
        paths = Pose(np.array([path.position for path in poses]), np.array([path.orientation for path in poses]))
        columns = (np.array(column) for column in zip(*ticks, strict=True))
        return Rollouts(paths, *(column.reshape(len(walks), -1, column.shape[-1]) for column in columns))

    @abstractmethod
    def pose(self) -> Pose:
        """The base's pose."""

    @abstractmethod
    def _load(self, state: State) -> None:
        """Build `self.world` from nothing, in this state, with the present motors."""

    @abstractmethod
    def _refit(self) -> None:
        """Apply `self.motors` and `self._jams`."""

    @abstractmethod
    def _state(self) -> State: ...

    @abstractmethod
    def _joint_state(self) -> tuple[Floats, Floats]: ...
