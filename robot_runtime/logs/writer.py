"""Writes every tick and event as JSON messages in MCAP files, from a thread of its own."""

import json
import logging
import os
import queue
import threading
import time
from contextlib import suppress
from typing import BinaryIO

from mcap.writer import Writer
from pydantic import BaseModel

from robot_runtime.core.tick import Tick
from robot_runtime.description.robot import Robot
from robot_runtime.logs.files import LogFiles
from robot_runtime.logs.messages import FORMAT, EventMessage, TickMessage

SYNC_SECONDS, RETRY_SECONDS = 0.4, 10.0
BACKLOG = 1000  # ticks


class LogWriter:
    """A listener for the control loop. A slow or full disk costs ticks of the log, never of the robot.

    A simulation can wait for the disk, and so is `lossless`.
    """

    def __init__(self, files: LogFiles, robot: Robot, backend: str, lossless: bool = False) -> None:
        self._files, self._lossless = files, lossless
        self._about = {
            "format": FORMAT,
            "backend": backend,
            "robot": robot.identity.model_dump_json(),
            "robot_file": robot.settings.model_dump_json(exclude_none=True),
            "robot_path": str(robot.path.absolute()),
        }
        self._queue: queue.Queue[tuple[Tick, int] | None] = queue.Queue(BACKLOG)
        self._file: _File | None = None
        self._epoch_ns, self._retry_at = time.time_ns(), 0.0
        self.trouble: str | None = None
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def __call__(self, tick: Tick) -> None:
        stamp = self._epoch_ns + round(tick.observation.t * 1e9) if self._lossless else time.time_ns()
        try:
            self._queue.put((tick, stamp), block=self._lossless)
        except queue.Full:
            self.trouble = "the disk is too slow"

    def close(self) -> None:
        with suppress(queue.Full):
            self._queue.put(None, timeout=5)
        self._thread.join(None if self._lossless else 5)

    def _drain(self) -> None:
        while True:
            item = self._queue.get()
            try:
                if self._file and (item is None or self._file.size > self._files.max_bytes):
                    self._file.finish()
                    self._file = None
                if item:
                    self._write(*item)
            except OSError as error:
                self._give_up(error)
            if item is None:
                return

    def _write(self, tick: Tick, stamp: int) -> None:
        if self._file is None and time.monotonic() >= self._retry_at and (stream := self._files.next()):
            self._file = _File(stream)
            self._file.start(self._about)
            self.trouble = None
        if self._file:
            self._file.add(tick, stamp)

    def _give_up(self, error: OSError) -> None:
        if not self.trouble:
            logging.getLogger(__name__).warning("The log is cut short: %s.", error.strerror)
        if self._file:
            with suppress(OSError):
                self._file.stream.close()
        self._file, self.trouble, self._retry_at = None, error.strerror, time.monotonic() + RETRY_SECONDS


class _File:
    """Without chunks, every message that reached the disk can be read after a power cut."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream, self._writer, self._synced = stream, Writer(stream, use_chunking=False), 0.0

    def start(self, about: dict[str, str]) -> None:
        self._writer.start(library="gaitkeeper")
        self._writer.add_metadata("gaitkeeper", about)
        self._ticks, self._events = self._channel("/tick", TickMessage), self._channel("/event", EventMessage)

    @property
    def size(self) -> int:
        return self.stream.tell()

    def add(self, tick: Tick, stamp: int) -> None:
        events = [(self._events, EventMessage(**vars(event))) for event in tick.observation.events]
        for channel, message in ((self._ticks, TickMessage.of(tick)), *events):
            self._writer.add_message(channel, stamp, message.model_dump_json().encode(), stamp)
        self.stream.flush()
        if time.monotonic() - self._synced > SYNC_SECONDS:
            self._synced = time.monotonic()
            os.fsync(self.stream.fileno())

    def finish(self) -> None:
        with self.stream:
            self._writer.finish()

    def _channel(self, topic: str, message: type[BaseModel]) -> int:
        schema = json.dumps(message.model_json_schema()).encode()
        schema_id = self._writer.register_schema(f"gaitkeeper.{message.__name__}", "jsonschema", schema)
        return self._writer.register_channel(topic, "json", schema_id)
