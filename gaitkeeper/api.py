"""The public Python API. Import these names from `gaitkeeper` itself."""

from firmware_bridge.backend import Backend, Reading
from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput, GaitkeeperError, RunFailed
from gaitkeeper.catalogue import built_in_robots, load_gait, load_repertoire, load_robot, load_steps
from gaitkeeper.connection import connect
from gaitkeeper.daemon.client import Client
from gaitkeeper.driving import drive, goto
from gaitkeeper.learning import learn
from gaitkeeper.recovery import recover
from gaitkeeper.report.recovery import write_report
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.core.observation import Observation
from robot_runtime.core.policy import Policy, Reach
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.core.twist import Twist
from robot_runtime.description.robot import Robot
from robot_runtime.driving.journey import Journey
from robot_runtime.gaits.gait import Gait
from robot_runtime.pose.source import Pose
from robot_runtime.recovery.ite import IntelligentTrialAndError
from robot_runtime.recovery.procedure import Recovery
from robot_runtime.recovery.search import Proposal, Search, TrialResult
from robot_runtime.repertoire.importing import import_repertoire
from robot_runtime.repertoire.repertoire import Repertoire
from sim_twin.building.build import build_repertoire

__all__ = [
    "Backend",
    "BadInput",
    "Client",
    "Damage",
    "Gait",
    "GaitkeeperError",
    "IntelligentTrialAndError",
    "Journey",
    "Observation",
    "Policy",
    "Pose",
    "Proposal",
    "Reach",
    "Reading",
    "Recovery",
    "Repertoire",
    "Rig",
    "Robot",
    "RunFailed",
    "Search",
    "Trajectory",
    "TrialResult",
    "Twist",
    "Walk",
    "build_repertoire",
    "built_in_robots",
    "connect",
    "drive",
    "goto",
    "import_repertoire",
    "learn",
    "load_gait",
    "load_repertoire",
    "load_robot",
    "load_steps",
    "recover",
    "write_report",
]
