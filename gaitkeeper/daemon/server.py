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

from gaitkeeper.daemon.guard import Guard
from gaitkeeper.daemon.relay import Relay
from gaitkeeper.daemon.status import Status
from robot_runtime.daemon.commands import COMMANDS, Command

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

    @app.get(
        "/api/status", summary="The state, the counts of ticks, recent events and the last tick.", response_model=Status
    )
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

    for kind in COMMANDS:
        route = app.post(f"/api/{kind.word()}", summary=kind.__doc__, operation_id=kind.word(), response_model=Status)
        route(_command(relay, kind))
    for path, (source, media_type) in ASSETS.items():
        app.get(path, include_in_schema=False)(_asset((files("gaitkeeper") / source).read_bytes(), media_type))
    return app


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json", headers={"Cache-Control": "no-store"})


def _command(relay: Relay, kind: type[Command]) -> Any:
    async def bare() -> Response:
        return _json(await relay.command(kind()))

    if not kind.model_fields:
        return bare  # it reads no body, so a wrong one cannot keep a stop from the loop
    default: Any = ... if any(field.is_required() for field in kind.model_fields.values()) else kind()

    async def with_body(command: Annotated[kind, Body()] = default) -> Response:  # type: ignore[valid-type]
        return _json(await relay.command(command))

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
