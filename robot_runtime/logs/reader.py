"""Reads a log, or as much of it as reached the disk."""

import struct
from dataclasses import dataclass, field
from pathlib import Path

from mcap.exceptions import McapError
from mcap.records import Channel, Footer, Message, Metadata
from mcap.stream_reader import StreamReader
from pydantic_core import from_json

from firmware_bridge.errors import BadInput
from robot_runtime.core.events import Event
from robot_runtime.core.tick import Tick
from robot_runtime.description.identity import Identity
from robot_runtime.description.loading import make_robot
from robot_runtime.description.robot import Robot
from robot_runtime.description.robot_file import RobotFile
from robot_runtime.logs.messages import EventMessage, TickMessage
from robot_runtime.storage.documents import validate
from robot_runtime.storage.files import MEGABYTE, check_format, check_readable

MAX_BYTES, MAX_RECORD = 1000 * MEGABYTE, 2 * MEGABYTE


@dataclass
class Log:
    path: Path
    about: dict[str, str] = field(default_factory=dict)
    ticks: list[Tick] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    complete: bool = False

    def robot(self, given: Robot | None = None) -> Robot:
        """The robot that wrote the log. Only one with a URDF or a fitted servo needs a file to be at hand."""
        try:
            identity = validate(Identity, from_json(self.about["robot"]), self.path)
            settings = validate(RobotFile, from_json(self.about["robot_file"]), self.path)
            robot = given or make_robot(settings, Path(self.about["robot_path"]))
        except (KeyError, ValueError) as error:
            raise BadInput(
                f"{self.path} does not describe its robot in full. Name it with --robot. ({error})"
            ) from None
        identity.require(robot.identity, str(self.path))
        rows = (
            row for tick in self.ticks for row in (tick.goals, tick.reference, *vars(tick.observation.reading).values())
        )
        if any(len(row) != len(robot.servos) for row in rows):
            raise BadInput(f"{self.path} has ticks with another number of joints than its robot. Copy it again.")
        return robot


def read_log(path: Path) -> Log:
    check_readable(path, MAX_BYTES)
    log, topics = Log(path), {}
    with path.open("rb") as stream:
        try:
            for record in StreamReader(stream, record_size_limit=MAX_RECORD).records:
                match record:
                    case Metadata(name="gaitkeeper"):
                        log.about = record.metadata
                        check_format(path, log.about.get("format"), "log", 1)
                    case Channel():
                        topics[record.id] = record.topic
                    case Message() if log.about and topics.get(record.channel_id) == "/tick":
                        log.ticks.append(TickMessage.model_validate_json(record.data).tick())
                    case Message() if log.about and topics.get(record.channel_id) == "/event":
                        log.events.append(EventMessage.model_validate_json(record.data).event())
                    case Footer():
                        log.complete = True
        except BadInput:
            raise
        except (McapError, struct.error, ValueError):
            log.complete = False
    if not log.ticks:
        raise BadInput(f"{path} holds no tick of a Gaitkeeper log. Check that it is the right file.")
    return log
