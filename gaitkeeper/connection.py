"""Chooses a back end and puts a rig together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from firmware_bridge.damage import select_all
from firmware_bridge.errors import BadInput
from firmware_bridge.simulated.mock import MockBackend
from gaitkeeper.profile import Profile, state_folder
from robot_runtime.control.clock import Clock, SimulatedClock, WallClock
from robot_runtime.control.rig import Rig
from robot_runtime.control.stance import Handling
from robot_runtime.description.robot import Robot
from robot_runtime.imc.modes import check_mode
from robot_runtime.imc.store import Models
from robot_runtime.pose.tape import Measure
from robot_runtime.storage.files import check_writable
from sim_twin.simulation import ENGINES, Simulation


def connect(
    robot: Robot,
    backend: str | None = None,
    *,
    profile: str | Path | None = None,
    port: str | None = None,
    calibration: str | Path | None = None,
    pose: str | None = None,
    absent: Sequence[str] = (),
    on_fault: str | None = None,
    put_back: Callable[[], None] | None = None,
    between_trials: Callable[[Rig], None] | None = None,
    measure: Measure | None = None,
    clock: Clock | None = None,
    imc: str | None = None,
    state: str | Path | None = None,
    seed: int = 0,
    gap: int | None = None,
    realtime: bool = False,
    gui: bool = False,
    log: str | Path | None = None,
    force: bool = False,
) -> Rig:
    """Open a robot, by default in the twin. Nothing moves until the rig is told to stand or walk.

    `put_back` is called when a real robot has fallen in a trial, and returns once it is on its feet.
    `measure` returns a tape measure's metres forward, metres left and radians turned.
    Learned models are kept under `state`. A real robot has a default one; a simulated robot starts afresh.
    """
    settings = Profile.merge(
        profile, backend=backend, port=port, calibration=calibration, pose=pose, absent=absent, on_fault=on_fault
    )
    backend, robot = settings.backend or "twin", settings.calibrated(robot)
    if gui and backend != "twin":
        raise BadInput("Only the twin has a window. Use --backend twin, or leave out --gui.")
    if gap is not None and backend not in ENGINES:
        raise BadInput("--gap changes a simulated body. Use it with the twin or batch back end.")
    if select_all(robot.servos, settings.absent or ()).all():
        raise BadInput("--absent names every joint, so nothing is left to drive.")
    if log:
        check_writable(Path(log), force)
    if imc:
        check_mode(imc)

    clock = clock or (WallClock() if realtime or gui or backend == "dynamixel" else SimulatedClock())
    if backend == "dynamixel":
        from gaitkeeper.hardware import hardware_rig

        rig = hardware_rig(robot, settings, clock, put_back, measure)
    else:
        rig = _simulated_rig(robot, backend, settings, clock, seed, gap, gui)
    rig.handling = replace(rig.handling, imc=imc, between_trials=between_trials)
    rig.models = Models(robot, state_folder(robot, settings, state) if state or rig.handling.real else None, seed)
    if log:
        from robot_runtime.logs.files import OneFile
        from robot_runtime.logs.writer import LogWriter

        try:
            writer = LogWriter(OneFile(Path(log), force), robot, backend, lossless=isinstance(clock, SimulatedClock))
        except BaseException:
            rig.close()
            raise
        rig.loop.listeners.append(writer)
        rig.cleanup.callback(writer.close)
    return rig


def _simulated_rig(
    robot: Robot, backend: str, settings: Profile, clock: Clock, seed: int, gap: int | None, gui: bool
) -> Rig:
    if settings.port or settings.pose:
        raise BadInput("--port and --pose are for real servos. Add --backend dynamixel, or drop them.")
    simulation = None if backend == "mock" else Simulation.open(backend, robot, seed, gap, gui)
    handling = Handling(
        stop_on_fault=settings.on_fault == "stop",
        absent=settings.absent or (),
        put_back=simulation.put_back if simulation else None,
    )
    servos = simulation.backend if simulation else MockBackend(robot.servos, robot.stand, seed)
    rig = Rig(robot, servos, clock, simulation, handling)
    for target in handling.absent:
        rig.damage(f"remove:{target}")
    return rig
