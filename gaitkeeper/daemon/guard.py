"""Who may talk to the daemon."""

import ipaddress
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY = 10_000


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope), scope["path"]) if scope["type"] == "http" else None
        respond = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await respond(scope, receive, send)

    def _refusal(self, headers: Headers, path: str) -> tuple[int, str] | None:
        host = headers.get("host", "")
        # Another site can point a name of its own at this computer, and so pass for the same origin.
        if self._token is None and not _is_loopback(host):
            return 403, "Without a token, the daemon answers only as localhost. Start it with one."
        if not path.startswith("/api/"):
            return None
        if (
            headers.get("origin", f"//{host}").partition("//")[2] != host
            or headers.get("sec-fetch-site") == "cross-site"
        ):
            return 403, "A page from another origin may not use the robot."
        offered = headers.get("authorization", "").removeprefix("Bearer ")
        if self._token and not secrets.compare_digest(offered.encode(), self._token.encode()):
            return 401, "The token is missing or wrong. Set GAITKEEPER_TOKEN, or give --token."
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY:
            return 413, f"Send at most {MAX_BODY} bytes, with a Content-Length."
        return None


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    return False
