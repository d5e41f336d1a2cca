"""The robot file: a body in one of three forms, its servos, and how it may move."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from robot_runtime.description.limbs import Base, Limb
from robot_runtime.description.modules import Core
from robot_runtime.generators.cpg import SteadyCpg
from robot_runtime.generators.kinds import AnyGenerator
from robot_runtime.storage.documents import ANY_CASE, Angle, Section


class JointSettings(Section):
    id: int | None = Field(default=None, ge=0, le=252)
    servo: str | None = None
    range: tuple[Angle, Angle] | None = None
    stand: Angle | None = None
    rest: Angle | None = None


class RobotFile(Section):
    format: Literal["gaitkeeper-robot/1"] = "gaitkeeper-robot/1"
    name: str = Field(min_length=1, max_length=100)
    summary: str | None = None
    servo: str = "XL430-W250"
    fit: str | None = None

    base: Base | None = None
    limbs: dict[str, Limb] | None = None
    modules: Core | None = None
    urdf: str | None = None
    mounted_at: float | None = Field(default=None, ge=0, le=5)
    follow: str | None = None

    joints: dict[str, JointSettings] | None = None
    legs: dict[str, list[str]] | None = None

    rate: float = Field(default=8.0, ge=4, le=200)
    torque_cap: float = Field(default=0.8, ge=0.05, le=1)
    min_voltage: float | None = Field(default=None, gt=0, le=30)
    trial_seconds: float = Field(default=8.0, ge=1, le=60)
    body_may_touch_ground: bool = True
    max_tilt: Angle = Field(default=math.radians(60), gt=0)
    generator: AnyGenerator = Field(default_factory=SteadyCpg)
    gait: str | None = None
    repertoire: str | None = None
    steps: str | None = None
    estop: Annotated[Literal["release", "hold"], ANY_CASE] = "release"
    recover_unasked: Annotated[Literal["never", "simulation", "always"], ANY_CASE] = "simulation"

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        forms = [bool(self.base or self.limbs), bool(self.modules), bool(self.urdf)]
        if sum(forms) != 1 or bool(self.base) != bool(self.limbs):
            raise ValueError("give the body in exactly one form: `base` with `limbs`, `modules`, or `urdf`")
        return self
