"""The server has no sign-in, so it answers only its own pages."""

import ipaddress
import socket
from urllib.parse import urlsplit

from flask import Flask, Response, request

from ..engine.core.errors import InputError

MOST_UPLOAD = 200_000_000


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_ours(name: str, host: str) -> bool:
    """Another site can point its own name at this machine, but cannot be served from a number."""
    if is_loopback(name) or name == host.lower():
        return True
    if is_loopback(host):
        return False
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return name in (socket.gethostname().lower(), socket.getfqdn().lower())


def _text(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def install(server: Flask, host: str) -> None:
    server.config["MAX_CONTENT_LENGTH"] = MOST_UPLOAD

    @server.before_request
    def refuse_strangers() -> Response | None:
        if not _is_ours(urlsplit(f"//{request.host}").hostname or "", host):
            return _text(
                "This server does not answer to that name. Use the address it printed.", 403
            )
        origin = request.headers.get("Origin")
        foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") or (
            origin is not None and urlsplit(origin).netloc != request.host
        )
        if foreign and (request.method != "GET" or request.path.startswith("/api/")):
            return _text("Only SchedScope's own pages may ask this.", 403)
        return None

    @server.after_request
    def forbid_sniffing(response: Response) -> Response:
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    server.register_error_handler(InputError, lambda error: _text(str(error), 400))
