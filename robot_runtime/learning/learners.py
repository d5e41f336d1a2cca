"""Every learner by name."""

from robot_runtime.description.robot import Robot
from robot_runtime.learning.arcs import ArcLearner
from robot_runtime.learning.learner import Learner, LearningSettings, PaperLearner

LEARNERS: dict[str, type[Learner]] = {"default": ArcLearner, "paper": PaperLearner}


def make_learner(robot: Robot, settings: LearningSettings) -> Learner:
    return LEARNERS[settings.learner](robot, settings)
