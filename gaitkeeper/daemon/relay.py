"""The web process's end of the pipe: the latest news from the loop, and commands to it."""

import asyncio
import json
import os
import time
from collections.abc import AsyncIterator
from itertools import count
from multiprocessing.connection import Connection

from fastapi import HTTPException

from robot_runtime.daemon.commands import Command

MAX_WAITING, MAX_STREAMS = 32, 100
PATIENCE = 5.0
URGENT_ROOM = 8  # times as many stops may wait as other commands


class Relay:
    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._numbers = pipe, count()
        self._waiting: dict[int, asyncio.Future[tuple[int, str | None]]] = {}
        self._news, self._heard, self._streams = asyncio.Event(), 0.0, 0
        self._latest = {"about": b"", "status": b""}

    def hear(self) -> None:
        try:
            kind, *content = self._pipe.recv()
        except (EOFError, OSError):
            os._exit(0)
        if kind == "reply":
            if (future := self._waiting.get(content[0])) and not future.done():
                future.set_result((content[1], content[2]))
            return
        self._latest[kind], self._heard = json.dumps(content[0]).encode(), time.monotonic()
        self._news.set()
        self._news = asyncio.Event()

    async def latest(self, kind: str) -> bytes:
        """News that has stopped coming is not passed off as the present."""
        while not self._latest[kind]:
            await self._news.wait()
        if time.monotonic() - self._heard > PATIENCE:
            raise HTTPException(503, "The control loop has gone silent. Cut the robot's power, and restart the daemon.")
        return self._latest[kind]

    async def command(self, command: Command) -> bytes:
        """The status once the loop has obeyed."""
        await self.latest("status")
        if len(self._waiting) >= MAX_WAITING * (URGENT_ROOM if command.urgent else 1):
            raise HTTPException(429, "Too many commands are waiting. Send fewer at a time.")
        number = next(self._numbers)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            self._pipe.send((number, command))
            code, refusal = await asyncio.wait_for(self._waiting[number], PATIENCE)
        except TimeoutError:
            raise HTTPException(503, "The control loop has not answered yet. Check the status.") from None
        finally:
            del self._waiting[number]
        if refusal:
            raise HTTPException(code, refusal)
        return self._latest["status"]

    def stream(self) -> AsyncIterator[bytes]:
        if self._streams >= MAX_STREAMS:
            raise HTTPException(429, f"{MAX_STREAMS} streams are open already. Close one.")
        return self._events()

    async def _events(self) -> AsyncIterator[bytes]:
        """A slow reader skips to the newest status, so nothing piles up for it."""
        self._streams += 1
        try:
            while True:
                news = self._news
                if self._latest["status"]:
                    yield b"data: " + self._latest["status"] + b"\n\n"
                await news.wait()
        finally:
            self._streams -= 1
