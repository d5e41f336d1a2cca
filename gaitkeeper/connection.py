"""Chooses a back end and puts a rig together."""

from pathlib import Path

from firmware_bridge.errors import BadInput, unknown
from firmware_bridge.simulated.mock import MockBackend
from robot_runtime.control.clock import SimulatedClock, WallClock
from robot_runtime.control.rig import Rig
from robot_runtime.description.robot import Robot
from robot_runtime.storage.files import check_writable
from sim_twin.simulation import ENGINES, Simulation

BACKENDS = (*ENGINES, "mock")


def connect(
    robot: Robot,
    backend: str = "twin",
    *,
    seed: int = 0,
    gap: int | None = None,
    realtime: bool = False,
    gui: bool = False,
    on_fault: str = "continue",
    log: str | Path | None = None,
    force: bool = False,
) -> Rig:
    """Open a robot with its torque off. Nothing moves until the rig is told to stand or walk."""
    if backend not in BACKENDS:
        raise unknown("back end", backend, BACKENDS)
    if on_fault not in ("stop", "continue"):
        raise unknown("answer to a fault", on_fault, ("stop", "continue"))
    if gui and backend != "twin":
        raise BadInput("Only the twin has a window. Use --backend twin, or leave out --gui.")
    if gap is not None and backend not in ENGINES:
        raise BadInput("--gap changes a simulated body. Use it with the twin or batch back end.")
    if log:
        check_writable(Path(log), force)

    clock, stop = WallClock() if realtime or gui else SimulatedClock(), on_fault == "stop"
    if backend == "mock":
        rig = Rig(robot, MockBackend(robot.servos, robot.stand, seed), clock, stop_on_fault=stop)
    else:
        simulation = Simulation.open(backend, robot, seed, gap, gui)
        rig = Rig(robot, simulation.backend, clock, simulation.engine, simulation.put_back, stop)
    if log:
        from robot_runtime.logs.writer import LogWriter

        writer = LogWriter(Path(log), robot, backend, force)
        rig.loop.listeners.append(writer)
        rig.cleanup.callback(writer.close)
    return rig
