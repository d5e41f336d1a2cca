"""Chooses a back end and puts a rig together."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from firmware_bridge.backend import Backend
from firmware_bridge.damage import select_all
from firmware_bridge.errors import BadInput
from firmware_bridge.simulated.mock import MockBackend
from gaitkeeper.hardware import open_dynamixel, open_poses, real_handling
from gaitkeeper.options import RigOptions
from gaitkeeper.profile import Profile, state_folder
from robot_runtime.control.clock import SimulatedClock, WallClock
from robot_runtime.control.rig import Rig
from robot_runtime.control.session import Handling
from robot_runtime.description.robot import Robot
from robot_runtime.imc.modes import check_mode
from robot_runtime.imc.store import Models
from robot_runtime.storage.files import check_writable
from sim_twin.simulation import ENGINES, Simulation
from sim_twin.simulator import EngineSimulator


def connect(robot: Robot, backend: str | Backend | None = None, **options: Any) -> Rig:
    """Open a robot, by default in the twin. Nothing moves until the rig is told to stand or walk.

    The options are the fields of `RigOptions`.
    """
    return open_rig(robot, RigOptions.of(backend=backend, **options))


def open_rig(robot: Robot, options: RigOptions) -> Rig:
    profile = Profile.of(options)
    robot, own = profile.calibrated(robot), options.backend if isinstance(options.backend, Backend) else None
    kind = type(own).__name__ if own else profile.backend or "twin"
    is_real = own is not None or kind == "dynamixel"
    _check(robot, options, profile, kind, is_real)
    clock = options.clock or (WallClock() if options.realtime or options.gui or is_real else SimulatedClock())
    handling = Handling(
        on_fault=profile.on_fault, absent=profile.absent or (), imc=options.imc, between_trials=options.between_trials
    )
    folder = state_folder(robot, profile, options.state, kind) if options.state or is_real else None
    models = options.models or Models(robot, folder, options.seed)
    with ExitStack() as opened:
        simulation = None
        if is_real:
            handling = real_handling(handling, options.put_back)
            servos, handling = (own, handling) if own else open_dynamixel(robot, profile, handling, options, opened)
            poses = open_poses(profile, options, opened)
        elif kind == "mock":
            servos, poses = MockBackend(robot.servos, robot.stand, options.seed), None
        else:
            simulation = Simulation(kind, robot, options.seed, options.gap, options.worn, options.gui)
            servos, poses = simulation.backend, None if profile.pose == "none" else simulation.tracker
            handling = replace(handling, put_back=simulation.put_back)
        simulator = EngineSimulator(robot)
        rig = Rig(robot, servos, clock, poses, handling, simulator=simulator, witness=simulation, models=models)
        rig.cleanup.push(opened.pop_all())
    with ExitStack() as on_failure:
        on_failure.enter_context(rig)
        for target in () if is_real else handling.absent:
            rig.damage(f"remove:{target}")
        rig.loop.listeners.extend(options.listeners)
        if options.log:
            _start_log(rig, Path(options.log), options.force, kind, isinstance(clock, SimulatedClock))
        on_failure.pop_all()
    return rig


def _check(robot: Robot, options: RigOptions, profile: Profile, kind: str, is_real: bool) -> None:
    if options.gui and kind != "twin":
        raise BadInput("Only the twin has a window. Use --backend twin, or leave out --gui.")
    if (options.gap is not None or options.worn) and kind not in ENGINES:
        raise BadInput("--gap and --worn change a simulated body. Use them with the twin or batch back end.")
    if not is_real and (profile.port or options.pose not in (None, "none") or profile.pose not in (None, "none")):
        raise BadInput("--port and --pose are for real servos. Add --backend dynamixel, or drop them.")
    if isinstance(options.backend, Backend) and [servo.joint for servo in options.backend.servos] != robot.joints:
        raise BadInput(f"{kind} has other joints than {robot.name}. Set its `servos` to the robot's.")
    if select_all(robot.servos, profile.absent or ()).all():
        raise BadInput("--absent names every joint, so nothing is left to drive.")
    if options.log:
        check_writable(Path(options.log), options.force)
    if options.imc:
        check_mode(options.imc)


def _start_log(rig: Rig, path: Path, force: bool, backend: str, lossless: bool) -> None:
    from robot_runtime.logs.files import OneFile
    from robot_runtime.logs.writer import LogWriter

    writer = LogWriter(OneFile(path, force), rig.robot, backend, lossless)
    rig.loop.listeners.append(writer)
    rig.cleanup.callback(writer.close)
