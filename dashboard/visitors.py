"""Telling the host from visitors, and one visitor from another, on a server that others can reach.

A visitor is a browser, known by a random cookie. The host's browser has shown the token.
"""

import hashlib
import secrets
from urllib.parse import urlencode

from flask import Flask, Response, g, redirect, request
from werkzeug.wrappers import Response as Answer

from ..engine.core.ownership import HOST, acting

VISITOR = "schedscope-visitor"
LIFETIME = 400 * 86400  # the longest that browsers keep a cookie


def new_token() -> str:
    return secrets.token_hex(16)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:32]


def _remember(response: Answer, name: str, value: str, seconds: int) -> None:
    response.set_cookie(name, value, seconds, httponly=True, samesite="Lax")


def install(server: Flask, token: str) -> None:
    # Cookies take no notice of ports, and one machine may have several servers.
    host_cookie = f"schedscope-host-{_digest(token)[:8]}"

    def is_token(given: str) -> bool:
        return secrets.compare_digest(_digest(given.strip()), _digest(token))

    @server.before_request
    def identify() -> Answer | None:
        g.visitor = request.cookies.get(VISITOR) or new_token()
        is_host = is_token(request.cookies.get(host_cookie, ""))
        # Only the hash is stored, so a copy of the library lets nobody pass for an owner.
        g.acted = acting.set(HOST if is_host else _digest(g.visitor))
        if not is_token(request.args.get("token", "")):
            return None
        # Out of the address, which may be on a projector.
        rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        answer = redirect(f"{request.path}?{rest}".removesuffix("?"))
        _remember(answer, host_cookie, token, 30 * 86400)
        return answer

    @server.after_request
    def name_visitor(response: Response) -> Response:
        if "visitor" in g and g.visitor != request.cookies.get(VISITOR):
            _remember(response, VISITOR, g.visitor, LIFETIME)
        return response

    @server.teardown_request
    def forget(error: BaseException | None) -> None:
        if acted := g.pop("acted", None):
            acting.reset(acted)
