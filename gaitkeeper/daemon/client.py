"""A client of the daemon's HTTP API."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from firmware_bridge.errors import BadInput, RunFailed

DEFAULT_ADDRESS = "127.0.0.1:8765"
Status = dict[str, Any]


class Client:
    """The defaults are GAITKEEPER_URL, or else this computer, and GAITKEEPER_TOKEN."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        url = url or os.environ.get("GAITKEEPER_URL") or DEFAULT_ADDRESS
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        if not self.url.startswith(("http://", "https://")):
            raise BadInput(f"{url} is not a daemon's address. Write HOST:PORT.")
        self._token = token or os.environ.get("GAITKEEPER_TOKEN")
        self._opener = build_opener(ProxyHandler({}))  # a proxy must not see the token

    def status(self) -> Status:
        with self._open("status") as response:
            return json.load(response)

    def send(self, command: str, **arguments: Any) -> Status:
        """Any command of the API, such as `send("start", seconds=10)`. Returns the status after it."""
        with self._open(command, json.dumps(arguments).encode()) as response:
            return json.load(response)

    def telemetry(self) -> Iterator[Status]:
        with self._open("telemetry") as response:
            yield from (json.loads(line[5:]) for line in response if line.startswith(b"data:"))

    def wait_until_still(self) -> Status:
        """The status once the robot's torque is off and its job is over, or is waiting for a person."""
        while (status := self.status())["state"] != "estop" and not status["awaiting"]:
            if status["state"] in ("idle", "fault") and not status["torque"]:
                break
            time.sleep(0.1)
        return status

    @contextmanager
    def _open(self, path: str, body: bytes | None = None) -> Iterator[HTTPResponse]:
        try:
            request = Request(f"{self.url}/api/{path}", body, {"Content-Type": "application/json"})
            if self._token:
                request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            try:
                with self._opener.open(request, timeout=10) as response:
                    yield response
            except HTTPError as error:
                refusal = (BadInput if error.code in (400, 401, 404, 422) else RunFailed)(json.load(error)["detail"])
            else:
                return
        except (OSError, HTTPException, ValueError, KeyError):
            raise RunFailed(f"No daemon answers at {self.url}. Start `gaitkeeper daemon`, or check --url.") from None
        raise refusal
