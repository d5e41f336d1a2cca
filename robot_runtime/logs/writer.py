"""Writes every tick and event as JSON messages in an MCAP file."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcap.writer import Writer
from pydantic import BaseModel

from firmware_bridge.errors import RunFailed
from robot_runtime.control.records import Tick
from robot_runtime.description.robot import Robot
from robot_runtime.storage.files import check_writable

FORMAT = "gaitkeeper-log/1"


class TickMessage(BaseModel):
    """One tick. Lists follow the order of the joints in the file's metadata; null means no answer."""

    t: float
    phase: str
    lateness: float
    missed: int
    reference: list[float]
    goals: list[float]
    position: list[float | None]
    velocity: list[float | None]
    torque: list[float | None]
    voltage: list[float | None]
    temperature: list[float | None]
    powered: list[bool]
    faults: list[int]
    base_position: list[float] | None
    base_orientation: list[float] | None


class EventMessage(BaseModel):
    t: float
    kind: str
    joint: str | None
    message: str
    fault: bool
    leg: str | None


class LogWriter:
    """A listener for the control loop. If the disk fails, the log ends and the robot goes on."""

    def __init__(self, path: Path, robot: Robot, backend: str, force: bool = False) -> None:
        check_writable(path, force)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._stream = path.open("wb")
        except OSError as error:
            raise RunFailed(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
        self._writer = Writer(self._stream)
        self._writer.start(library="gaitkeeper")
        about = {"format": FORMAT, "robot": robot.identity.model_dump_json(), "backend": backend}
        self._writer.add_metadata("gaitkeeper", about)
        self._ticks, self._events = self._channel("/tick", TickMessage), self._channel("/event", EventMessage)
        self._epoch_ns = time.time_ns()
        self._failed = False

    def __call__(self, tick: Tick) -> None:
        senses, pose = tick.senses, tick.senses.pose
        readings: dict[str, Any] = {name: values.tolist() for name, values in vars(senses.reading).items()}
        message = TickMessage(
            t=senses.t,
            phase=tick.phase,
            lateness=senses.lateness,
            missed=tick.missed,
            reference=tick.reference.tolist(),
            goals=tick.goals.tolist(),
            base_position=pose.position.tolist() if pose else None,
            base_orientation=pose.orientation.tolist() if pose else None,
            **readings,
        )
        self._add(self._ticks, senses.t, message)
        for event in senses.events:
            self._add(self._events, event.t, EventMessage(**vars(event)))

    def close(self) -> None:
        with self._unless_failed(), self._stream:
            if not self._failed:
                self._writer.finish()

    @contextmanager
    def _unless_failed(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self._failed:
                logging.getLogger(__name__).warning("The log %s is cut short: %s.", self._stream.name, error.strerror)
            self._failed = True

    def _channel(self, topic: str, message: type[BaseModel]) -> int:
        schema = json.dumps(message.model_json_schema()).encode()
        schema_id = self._writer.register_schema(f"gaitkeeper.{message.__name__}", "jsonschema", schema)
        return self._writer.register_channel(topic, "json", schema_id)

    def _add(self, channel: int, t: float, message: BaseModel) -> None:
        stamp = self._epoch_ns + round(t * 1e9)
        if not self._failed:
            with self._unless_failed():
                self._writer.add_message(channel, stamp, message.model_dump_json().encode(), stamp)
