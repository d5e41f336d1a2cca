"""Puts the daemon together: the loop in this process, the web server in another."""

import fcntl
import gc
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from firmware_bridge.errors import BadInput, RunFailed
from gaitkeeper.catalogue import load_gait, load_repertoire, load_robot
from gaitkeeper.connection import open_rig
from gaitkeeper.daemon.link import PipeLink, notify_systemd
from gaitkeeper.daemon.telemetry import about
from gaitkeeper.options import RigOptions
from gaitkeeper.profile import Profile, state_folder
from gaitkeeper.recovery import pose_problem
from robot_runtime.control.rig import Rig
from robot_runtime.daemon.bounds import Bounds
from robot_runtime.daemon.jobs import Jobs
from robot_runtime.daemon.machine import Daemon, Hooks
from robot_runtime.daemon.memory import OWN, Memory
from robot_runtime.logs.files import Rotation
from robot_runtime.logs.writer import LogWriter
from robot_runtime.safety.signals import interruptible
from robot_runtime.storage.files import MEGABYTE


def run_daemon(
    pipe: Connection,
    on_ready: Callable[[Path], None],
    robot_name: str,
    gaits: Sequence[Path],
    repertoire: str | None,
    max_walk: float,
    arena: tuple[float, float, float, float] | None,
    state: Path | None,
    log_megabytes: float,
    **connection: Any,
) -> None:
    """`connection` holds options of `connect`."""
    robot = load_robot(robot_name, connection["calibration"], connection["profile"])
    options = RigOptions.of(state=state, **connection)
    profile = Profile.of(options)
    backend, folder = profile.backend or "twin", state_folder(robot, profile, state)
    if arena and not (arena[0] < arena[2] and arena[1] < arena[3]):
        raise BadInput("--arena takes the lowest x and y, and then the highest.")
    if arena and (
        backend == "mock" or profile.pose == "none" or (backend == "dynamixel" and profile.pose in (None, "tape"))
    ):
        raise BadInput("--arena needs to know where the robot is. Add --pose with a stream or a camera.")
    given = {OWN: load_gait(robot, gaits[0] if gaits else None, connection["seed"])}
    given |= {path.stem: load_gait(robot, path) for path in gaits[1:] if path.stem != OWN}
    problem = None
    if (repertoire or robot.settings.repertoire) and not robot.mounted:
        problem = pose_problem(robot, load_repertoire(robot, repertoire), given[OWN], seed=connection["seed"])

    def reach_robot(hooks: Hooks) -> Rig:
        added: dict[str, Any] = {
            "absent": [*(profile.absent or ()), *hooks.absent],
            "listeners": [log, *hooks.listeners],
        }
        return open_rig(robot, replace(options, **vars(hooks) | added, is_attended=True))

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        stack.enter_context(interruptible())
        _claim(stack, folder)
        memory = stack.enter_context(closing(Memory(folder, robot)))
        log = stack.enter_context(
            closing(LogWriter(Rotation(folder / "logs", log_megabytes * MEGABYTE), robot, backend))
        )
        link, jobs = PipeLink(pipe, log), Jobs(robot, memory, given, problem)
        daemon = Daemon(jobs, reach_robot, link, Bounds(max_walk, arena))
        daemon.connect()
        link.send("about", about(jobs, backend))
        link.publish(daemon)
        gc.freeze()  # what exists now lasts, so later collections need not walk it
        on_ready(folder)
        notify_systemd("READY=1")
        daemon.run()
    if link.lost:
        raise RunFailed("The web server ended, so the robot was brought to rest. Start the daemon again.")


def _claim(stack: ExitStack, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        fcntl.flock(stack.enter_context((folder / "lock").open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise RunFailed(f"Another daemon is using {folder}. Stop it, or give this one its own --state.") from None
    except OSError as error:
        raise BadInput(f"Cannot use {folder}: {error.strerror}. Choose another with --state.") from None
