"""Reads what the daemon has to say off its state."""

from typing import Any

import numpy as np

from gaitkeeper.daemon.status import EventStatus, Status, TrialStatus
from gaitkeeper.report.scene import skeleton, standing_pose
from robot_runtime.daemon.jobs import Jobs
from robot_runtime.daemon.machine import Daemon
from robot_runtime.logs.messages import TickMessage
from robot_runtime.repertoire.grid import flatten, picture


def about(jobs: Jobs, backend: str) -> dict[str, Any]:
    """What does not change while the daemon runs."""
    robot, repertoire = jobs.robot, jobs.problem.repertoire if jobs.problem else None
    speeds = picture(repertoire.descriptors, repertoire.performance).round(3) if repertoire else np.zeros((0, 0))
    return {
        "name": robot.name,
        "backend": backend,
        "period": robot.period,
        "joints": robot.joints,
        "legs": {leg: list(joints) for leg, joints in robot.legs.items()},
        "lower": robot.lower.tolist(),
        "upper": robot.upper.tolist(),
        "stand": robot.stand.tolist(),
        "height": standing_pose(robot).position[2].item(),
        "mounted": robot.mounted,
        "links": skeleton(robot, robot.body),
        "map": [[None if np.isnan(speed) else speed for speed in row] for row in speeds.tolist()],
    }


def status(daemon: Daemon, disk_trouble: str | None) -> Status:
    jobs, rig = daemon.jobs, daemon.rig
    return Status(
        state=daemon.state,
        reason=daemon.reason,
        progress=jobs.progress,
        awaiting=daemon.awaiting,
        connected=rig is not None,
        torque=bool(rig and rig.loop.powered),
        unreleased=rig.unreleased if rig else [],
        ticks=daemon.ticks,
        missed_ticks=daemon.missed_ticks,
        gait=jobs.gait_name,
        gaits=sorted(jobs.gaits),
        damaged=jobs.memory.saved.healthy_gait is not None,
        absent=jobs.memory.saved.absent,
        troubled=sorted(daemon.troubled),
        arena=daemon.bounds.arena,
        disk_trouble=disk_trouble,
        events=[EventStatus(time=when, **vars(event)) for when, event in daemon.events],
        trials=[
            TrialStatus(
                score=trial.score,
                expected=trial.expected,
                place=np.ravel(flatten(np.array([trial.descriptor]))[:2]).tolist() if trial.descriptor else None,
            )
            for trial in jobs.trials
        ],
        tick=TickMessage.of(daemon.tick).model_dump() if daemon.tick else None,
    )
