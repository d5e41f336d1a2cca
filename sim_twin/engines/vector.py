"""Many copies of the batch engine's robot, stepped together."""

from firmware_bridge.damage import Damage
from firmware_bridge.servos.motors import Motors
from firmware_bridge.simulated.mechanism import Mechanism
from firmware_bridge.units import Flags, Floats
from robot_runtime.pose.source import Pose
from sim_twin.engines.batch import BatchEngine


class VectorEngine(Mechanism):
    """Arrays gain a leading axis. Damage and motors take effect when the robots are next placed."""

    def __init__(self, engine: BatchEngine, count: int) -> None:
        self._engine, self._count = engine, count
        self.step_seconds, self.attached = engine.step_seconds, engine.attached
        self.place(engine.robot.stand)

    def place(self, angles: Floats) -> None:
        self._engine.set_down(angles)
        self._batch = self._engine.copies(self._count)
        self._qpos, self._qvel = self._batch.bind("qpos"), self._batch.bind("qvel")

    def fit(self, motors: Motors, jams: Floats) -> None:
        self._engine.fit(motors, jams)

    def step(self, setpoints: Floats) -> None:
        self._sensors = self._engine.drive(self._batch, setpoints.swapaxes(0, 1))[2]

    def joint_state(self) -> tuple[Floats, Floats]:
        return self._engine.joints_in(self._qpos), self._engine.joints_in(self._qvel)

    def reshape(self, damage: Damage, joints: Flags) -> None:
        self._engine.reshape(damage, joints)
        self.attached = self._engine.attached

    def pose(self) -> Pose:
        return self._engine.poses_in(self._qpos.copy())

    def contacts(self) -> Floats:
        """As an engine's, over the last call of `step`."""
        return self._engine.touching_in(self._sensors).mean(axis=1)

    def close(self) -> None:
        self._engine.close()
