"""Learning trials on one robot, real or simulated."""

import numpy as np

from firmware_bridge.errors import UnsafeGait
from firmware_bridge.units import Floats
from robot_runtime.control.rig import Rig
from robot_runtime.control.trials import attempts
from robot_runtime.learning.course import Courses
from robot_runtime.learning.learner import Learner
from robot_runtime.pose.source import Pose


def walk_on_rig(rig: Rig, learner: Learner, parameters: Floats) -> Courses:
    """The course of one gait. One that fails its rehearsal is not walked."""
    try:
        *_, walk = attempts(rig, learner.gait(parameters), learner.lesson.seconds, learn=True)
    except UnsafeGait:
        return Courses.failed(1)
    if walk.stopped_by:
        return Courses.failed(1)
    tracked = [senses for senses in walk.senses if senses.pose]
    poses = Pose.stack([senses.pose for senses in tracked if senses.pose])[None]
    return Courses.of(poses, np.array([senses.t - tracked[0].t for senses in tracked]), np.ones(1, bool))
