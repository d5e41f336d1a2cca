"""The HTTP API and the page. This process never touches the robot."""

import asyncio
import socket
from contextlib import nullcontext
from importlib.resources import files
from multiprocessing.connection import Connection
from typing import Annotated, Any

import uvicorn
from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from gaitkeeper.daemon.guard import Guard
from gaitkeeper.daemon.relay import Relay

Name = Annotated[str, Field(max_length=200)]
Metres = Annotated[float, Field(ge=-100, le=100)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Motion(Arguments):
    lease: Name | None = Field(None, description="If given, the motion ends 3 s after the last heartbeat with it.")


class Start(Motion):
    seconds: float | None = Field(None, gt=0)
    gait: Name | None = None


class Recover(Motion):
    method: Name = "default"
    max_trials: int = Field(20, ge=1, le=200)


class Learn(Motion):
    trials: int = Field(30, ge=1, le=2000)
    seconds: float | None = Field(None, gt=0, le=600)


class Choice(Arguments):
    name: Name


class Harm(Arguments):
    spec: Name = Field(description="As for --damage, such as remove:leg2.")


class Measurement(Arguments):
    forward: Metres
    left: Metres = 0
    turn: float = Field(0, ge=-7, le=7, description="Radians to the left.")


class Heartbeat(Arguments):
    lease: Name


COMMANDS: dict[str, tuple[type[Arguments] | None, str]] = {
    "start": (Start, "Walk until the time limit, the arena's edge or a stop."),
    "stop": (None, "Ramp to the resting pose, and release."),
    "estop": (None, "Release at once, and stay so until a reset."),
    "reset": (None, "Leave a fault or an emergency stop."),
    "recover": (Recover, "Find a gait for the robot as it is now."),
    "learn": (Learn, "Improve the present gait by trial."),
    "pause": (None, "Lie down before the next trial, to be put back."),
    "resume": (None, "Go on with the trials."),
    "measure": (Measurement, "Give the tape measure's reading of the last trial."),
    "gait": (Choice, "Choose the gait for later walks."),
    "damage": (Harm, "Break something, in simulation or in software."),
    "repaired": (None, "Return to the healthy gait, models and joints."),
    "heartbeat": (Heartbeat, "Keep a leased motion going."),
}
ASSETS = {
    "/": ("daemon/page/index.html", "text/html"),
    "/docs": ("daemon/page/api.html", "text/html"),
    **{f"/{name}.js": (f"daemon/page/{name}.js", "text/javascript") for name in ("page", "charts", "api")},
    "/page.css": ("daemon/page/page.css", "text/css"),
    "/stage.js": ("report/templates/stage.js", "text/javascript"),
    "/style.css": ("report/templates/style.css", "text/css"),
}
POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}


def make_app(relay: Relay) -> FastAPI:
    app = FastAPI(title="Gaitkeeper", version="1", docs_url=None, redoc_url=None)

    @app.get("/api/status", summary="The state, the counts of ticks, recent events and the last tick.")
    async def status() -> Response:
        return _json(await relay.latest("status"))

    @app.get("/api/robot", summary="The robot's joints, body and repertoire.")
    async def robot() -> Response:
        return _json(await relay.latest("about"))

    @app.get("/api/telemetry", summary="The status at every tick, as server-sent events.")
    async def telemetry() -> StreamingResponse:
        return StreamingResponse(relay.stream(), media_type="text/event-stream", headers={"Cache-Control": "no-store"})

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}." for problem in error.errors())
        return JSONResponse({"detail": " ".join(problems)}, 422)

    for name, (arguments, summary) in COMMANDS.items():
        app.post(f"/api/{name}", summary=summary, operation_id=name)(_command(relay, name, arguments))
    for path, (source, media_type) in ASSETS.items():
        app.get(path, include_in_schema=False)(_asset((files("gaitkeeper") / source).read_bytes(), media_type))
    return app


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json", headers={"Cache-Control": "no-store"})


def _command(relay: Relay, name: str, model: Any) -> Any:
    async def bare() -> Response:
        return _json(await relay.command(name, {}))

    if model is None:
        return bare  # it reads no body, so a wrong one cannot keep a stop from the loop
    default = ... if any(field.is_required() for field in model.model_fields.values()) else model()

    async def with_body(arguments: Annotated[model, Body()] = default) -> Response:
        return _json(await relay.command(name, arguments.model_dump()))

    return with_body


def _asset(content: bytes, media_type: str) -> Any:
    async def asset() -> Response:
        return Response(content, media_type=media_type, headers=POLICY)

    return asset


def serve(listener: socket.socket, pipe: Connection, token: str | None) -> None:
    async def run() -> None:
        relay = Relay(pipe)
        asyncio.get_running_loop().add_reader(pipe.fileno(), relay.hear)
        config = uvicorn.Config(Guard(make_app(relay), token), log_level="error", ws="none", lifespan="off")
        server = uvicorn.Server(config)
        server.capture_signals = nullcontext  # type: ignore[method-assign,assignment]
        await server.serve([listener])

    asyncio.run(run())
