"""Before real servos walk anything, a simulation of them does."""

from firmware_bridge.errors import UnsafeGait
from firmware_bridge.units import Flags
from robot_runtime.core.policy import Policy
from robot_runtime.core.simulator import Simulator, Situation, limited, tick_ends
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.open_loop import trimmed_waveform
from robot_runtime.gaits.steering import offsets

REFUSAL = (
    "In simulation this {} falls, drags the body or strikes the robot itself, so it was not started."
    " Watch it with --backend twin --gui, and choose another."
)


def rehearse_gait(simulator: Simulator, gait: Gait, missing: Flags, steered: bool) -> None:
    """It may be safe on the robot as described, or on the damaged one that it was found for."""
    robot = simulator.robot
    supposed = tuple(
        damage for damage in gait.situation if damage.kind != "remove" or missing[damage.joints(robot.servos)].all()
    )
    if not any(is_safe(simulator, gait, situation, steered) for situation in {(), supposed}):
        raise UnsafeGait(REFUSAL.format("gait"))


def rehearse_policy(simulator: Simulator, policy: Policy) -> None:
    if not simulator.walk(policy, simulator.robot.trial_seconds).measures.feasible:
        raise UnsafeGait(REFUSAL.format("policy"))


def is_safe(simulator: Simulator, gait: Gait, situation: Situation, steered: bool) -> bool:
    """A steered gait must be feasible going straight, and stay upright in all of its turns."""
    robot, steering = simulator.robot, gait.valid_steering
    times = tick_ends(robot, robot.trial_seconds)
    references = trimmed_waveform(robot, gait)(times)[None]
    if not simulator.play(limited(robot, references), situation).measures.feasible[0]:
        return False
    if not (steered and steering):
        return True
    turns = gait.waveform(robot)(times) + offsets(
        steering.column("change")[:, None], times / gait.stride_seconds(robot)
    )
    return bool(simulator.play(limited(robot, turns), situation).measures.upright.all())
