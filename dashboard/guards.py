"""The server has no sign-in, so it answers only its own pages."""

import ipaddress
import socket
from functools import cache
from urllib.parse import urlsplit

from flask import Flask, Response, request

from ..engine.core.errors import OUT_OF_MEMORY, Cancelled, InputError
from .tasks import why_cancelled

MOST_UPLOAD = 200_000_000
MOST_REQUEST = 20_000_000  # any other is parsed whole, in memory
TOO_LARGE = (
    f"This is larger than the limit of {MOST_UPLOAD // 10**6} MB for an upload, or of "
    f"{MOST_REQUEST // 10**6} MB for anything else. Compress the file with gzip or zip."
)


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
        return name in _own_names()


@cache  # the second asks a name server, which may be slow
def _own_names() -> tuple[str, str]:
    return socket.gethostname().lower(), socket.getfqdn().lower()


def _text(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def install(server: Flask, host: str) -> None:
    @server.before_request
    def limit_size() -> None:
        request.max_content_length = MOST_UPLOAD if request.endpoint == "upload" else MOST_REQUEST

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
    server.register_error_handler(413, lambda _: _text(TOO_LARGE, 413))
    server.register_error_handler(MemoryError, lambda _: _text(OUT_OF_MEMORY, 507))
    server.register_error_handler(Cancelled, lambda _: _text(why_cancelled(), 400))
