"""`drive` and `goto`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput, RunFailed
from gaitkeeper.catalogue import load_gait, load_repertoire
from gaitkeeper.recovery import pose_problem
from robot_runtime.control.episode import MAX_WALK_SECONDS
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.core.pilot import Pilot
from robot_runtime.core.policy import Policy
from robot_runtime.driving.drive import Drive, may_recover_on_the_way
from robot_runtime.driving.journey import Journey, navigate
from robot_runtime.driving.pilots import Commands, Places, Velocity
from robot_runtime.gaits.gait import Gait
from robot_runtime.repertoire.repertoire import Repertoire

VELOCITY_SECONDS = 10.0  # as for `run`


def drive(
    rig: Rig,
    gait: Gait | Policy | None = None,
    *,
    velocity: Sequence[float] | Commands | Pilot | None = None,
    to: Sequence[Sequence[float]] | None = None,
    seconds: float | None = None,
    tolerance: float = 0.2,
    repertoire: Repertoire | None = None,
    damage: Iterable[Damage | str] = (),
    seed: int = 0,
    recover: bool = True,
) -> Walk:
    """Follow a velocity, or go `to` places that are metres forward and left of the start.

    `velocity` is (vx, vy, wz), or a function from each tick's observation to that, or to None to end the drive.
    The gait, and the repertoire with which it may `recover` on its way, are by default the robot's own.
    """
    robot = rig.robot
    if robot.mounted:
        raise BadInput(f"{robot.name} is mounted, so it cannot be driven. To reach a place, use `recover --target`.")
    if (velocity is None) == (to is None):
        raise BadInput("Give either a velocity or places to go to.")
    if to is not None and not rig.loop.estimator.is_live:
        raise BadInput(
            "To steer to a place, the robot must be tracked as it walks. Use the twin, or --pose with a stream."
        )
    if velocity is None:
        pilot: Pilot = Places(() if to is None else to, tolerance, robot.period)
    else:
        pilot = velocity if isinstance(velocity, Pilot) else Velocity(velocity)
    gait = gait or load_gait(robot, seed=seed)
    problem = None
    if recover and isinstance(gait, Gait) and (repertoire or robot.settings.repertoire) and may_recover_on_the_way(rig):
        problem = pose_problem(robot, repertoire or load_repertoire(robot), gait, seed=seed)
    if seconds is None:
        seconds = VELOCITY_SECONDS if isinstance(pilot, Velocity) and not callable(velocity) else MAX_WALK_SECONDS
    walk = Drive(rig, pilot, problem).run(gait, seconds, damage)
    return replace(walk, reached=pilot.reached) if isinstance(pilot, Places) else walk


def goto(
    rig: Rig,
    steps: Repertoire | Gait | Policy | None,
    x: float,
    y: float,
    tolerance: float = 0.2,
    max_actions: int = 60,
    learning: bool = True,
    on_step: Callable[[complex], None] | None = None,
) -> Journey:
    """Walk to `x` metres forward and `y` left of where the robot stands.

    An (x, y) repertoire of steps selects the planner. A gait, or None for the robot's own, is steered there instead.
    """
    if isinstance(steps, Repertoire):
        return navigate(rig, steps, complex(x, y), tolerance, max_actions, learning, on_step)
    walk = drive(rig, steps, to=[(x, y)], tolerance=tolerance)
    journey = Journey.steered(complex(x, y), walk)
    if walk.stopped_by:
        raise RunFailed(f"{journey.summary()['distance']:.2f} m short, {walk.stopped_by.message}.")
    return journey
