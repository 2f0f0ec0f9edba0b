"""Serving the application with waitress."""

import errno
import logging
import mimetypes
import os
import socket
import sys
import threading
import webbrowser
from contextlib import closing
from typing import Any

from waitress.server import create_server

from ..engine import sharing
from ..engine.core import library
from ..engine.core.errors import InputError
from ..engine.core.home import clear_leftovers
from ..engine.core.scenario import Scenario
from ..engine.labs import get_lab
from ..engine.workers.pool import Pool, cores
from .app import create_app
from .guards import MOST_UPLOAD, is_loopback
from .lessons.shelf import Shelf
from .receiving import Channel
from .services import page_of
from .visitors import new_token

WAITRESS: dict[str, Any] = {
    "ident": "",
    "threads": 64,  # each page that waits for a task holds one
    "connection_limit": 480,  # a browser keeps six open, and Windows can watch 512
    "asyncore_use_poll": True,
    "channel_request_lookahead": 1,  # to notice a browser that hangs up
    "max_request_body_size": MOST_UPLOAD + 1,  # refused from its header, before it is received
    "outbuf_overflow": 2**30,  # answers stay in memory, so that a full disk does not fail them
}


def run_server(
    opening: Scenario | None,
    host: str,
    port: int,
    browser: bool,
    shelf: Shelf | None = None,
    run_limit: float | None = None,
) -> None:
    with _listen(host, port) as listener, closing(Pool(_places(), run_limit)) as pool:
        pool.warm()
        clear_leftovers()
        library.clear_empty_labels()
        if opening:
            # A file that cannot be read should fail here, before it is copied into the library.
            get_lab(opening.lab).check(opening)
            opening = sharing.shareable(opening)
        # Some Windows registries call scripts plain text, which browsers refuse as modules.
        mimetypes.add_type("text/javascript", ".js")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        app = create_app(opening, host, pool, shelf, token := new_token())
        # Dash sets itself up on its first request, and fails any that come meanwhile.
        app.server.test_client().get("/api/health")
        server: Any = create_server(app.server, sockets=[listener], **WAITRESS)
        server.channel_class = Channel

        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        path = page_of(opening.lab if opening else "batch")
        if shelf and shelf.files and not opening:
            path = f"/learn?lesson={next(iter(shelf.files))}"
        site = f"http://{name}:{listener.getsockname()[1]}"
        print(f"SchedScope is at {(url := site + path)} (Ctrl+C stops it)", flush=True)
        if not is_loopback(host):
            print(f"Keep this for yourself, as the host: {site}/host?token={token}", flush=True)
            print(
                f"Warning: there is no sign-in. Anyone who can reach {host} can run simulations, "
                "read the logs in your library, and add their own.",
                file=sys.stderr,
            )
            url += f"{'&' if '?' in path else '?'}token={token}"
        if browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.run()


def _places() -> int:
    """How many long runs may go on at once. Two at least, so that one cannot hold up the rest."""
    asked = os.environ.get("SCHEDSCOPE_WORKERS", "").strip()
    if not asked:
        return max(2, cores())
    if not asked.isdecimal() or len(asked) > 3:
        raise InputError(f"SCHEDSCOPE_WORKERS cannot be '{asked[:40]}'. Give a number, 0 to 999.")
    return int(asked)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is already in use. Stop the other program, or choose another port, "
                f"such as --port {port % 65535 + 1}."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Check --host and --port."
        ) from None
