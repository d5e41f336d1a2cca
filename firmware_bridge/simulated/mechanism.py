"""What simulated servos turn: a physics engine's robot, or nothing at all."""

from abc import ABC, abstractmethod

from firmware_bridge.damage import Damage
from firmware_bridge.servos.motors import Motors
from firmware_bridge.units import Flags, Floats


class Mechanism(ABC):
    """Joints that obey `Motors`. Arrays have one entry per servo, attached or not."""

    step_seconds: float
    attached: Flags

    @abstractmethod
    def place(self, angles: Floats) -> None:
        """Set the robot down at the origin in this pose, at rest."""

    @abstractmethod
    def fit(self, motors: Motors, jams: Floats) -> None:
        """Use these motors from now on. A joint whose `jams` entry is not NaN is stuck at that angle."""

    @abstractmethod
    def step(self, setpoints: Floats) -> None:
        """Take one step for each row of setpoints."""

    @abstractmethod
    def joint_state(self) -> tuple[Floats, Floats]:
        """Angles and speeds."""

    @abstractmethod
    def reshape(self, damage: Damage, joints: Flags) -> None:
        """Apply a damage that changes the body or the ground, keeping the present motion."""

    @abstractmethod
    def close(self) -> None:
        """Free the engine."""
