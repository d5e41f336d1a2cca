"""`goto`: to one place, by steering or by planned steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from firmware_bridge.errors import BadInput, RunFailed, UnsafeGait
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.driving.pilots import MAX_DISTANCE
from robot_runtime.driving.planner import Planner
from robot_runtime.pose.source import Pose
from robot_runtime.repertoire.repertoire import Repertoire


@dataclass(frozen=True)
class Journey:
    """`path` is where the robot stood before each step and after the last, in the frame of its start.

    A steered journey is one walk, and its path has a place for each second.
    """

    target: complex
    reached: bool
    path: list[complex]
    walks: list[Walk]
    diagnosis: list[str] | None

    @classmethod
    def steered(cls, target: complex, walk: Walk) -> "Journey":
        path = [complex(x, y) for _, x, y, _ in walk.driving_summary()["path"]] or [0j]
        return cls(target, bool(walk.reached), path, [walk], walk.gait.suits if walk.gait else None)

    def summary(self) -> dict[str, Any]:
        return {
            "reached": self.reached,
            "actions": len(self.walks),
            "distance": abs(self.target - self.path[-1]),
            "path": [[place.real, place.imag] for place in self.path],
            "diagnosis": self.diagnosis and ", ".join(self.diagnosis),
        }


def navigate(
    rig: Rig,
    repertoire: Repertoire,
    target: complex,
    tolerance: float = 0.2,
    max_actions: int = 60,
    learning: bool = True,
    on_step: Callable[[complex], None] | None = None,
) -> Journey:
    """The robot is never put back. A fall, or tracking that stays lost, ends the journey."""
    if rig.robot.mounted or not abs(target) <= MAX_DISTANCE:
        raise BadInput(f"goto needs a robot that walks, and a target within {MAX_DISTANCE:g} m.")
    rig.require_pose("goto")
    repertoire.require_fit(rig.robot)
    repertoire.require_kind("xy", "goto")
    planner, walks, simulator = Planner(repertoire, learning), list[Walk](), rig.simulator
    rig.executor.warm_up()
    origin = here = rig.locate()
    path = [0j]
    if learning and simulator and rig.loop.health.missing.any():
        # A first step taken on trust could topple a robot that is known to lack a leg.
        standing = Trajectory.observed(rig.robot, rig.stand(), rig.loop.observe())
        planner = rig.while_standing(planner.rediagnosed, simulator, standing)
    while abs(target - path[-1]) > tolerance and len(walks) < max_actions:
        heading = np.exp(1j * (here.heading - origin.heading))
        cell = planner.ask(complex((target - path[-1]) / heading), tolerance)
        try:
            walk = rig.step(
                repertoire.gait(cell).model_copy(update={"suits": planner.suits}), repertoire.header.trial_seconds
            )
        except UnsafeGait:
            planner.usable[cell] = False
            continue
        walks.append(walk)
        if walk.stopped_by:
            raise RunFailed(
                f"After {len(walks)} steps, {abs(target - path[-1]):.2f} m short, {walk.stopped_by.message}."
            )
        before, here = here, rig.locate()
        planner.tell(cell, _place(here, before), float(here.heading - before.heading))
        path.append(_place(here, origin))
        if on_step:
            on_step(path[-1])
        if learning and simulator and len(walks) == 1 and walk.evidence:
            planner = rig.while_standing(planner.rediagnosed, simulator, walk.evidence)
    return Journey(target, abs(target - path[-1]) <= tolerance, path, walks, planner.suits)


def _place(pose: Pose, origin: Pose) -> complex:
    return complex(*pose.travel_since(origin))
