"""Serving the application with waitress."""

import errno
import logging
import mimetypes
import os
import socket
import sys
import threading
import webbrowser

from waitress.server import create_server

from ..engine import sharing
from ..engine.core.errors import InputError
from ..engine.core.scenario import Scenario
from ..engine.labs import get_lab
from .app import create_app
from .guards import is_loopback
from .services import page_of


def run_server(opening: Scenario | None, host: str, port: int, browser: bool) -> None:
    with _listen(host, port) as listener:
        if opening:
            # A file that cannot be read should fail here, before it is copied into the library.
            get_lab(opening.lab).check(opening)
            opening = sharing.shareable(opening)
        # Some Windows registries call scripts plain text, which browsers refuse as modules.
        mimetypes.add_type("text/javascript", ".js")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        app = create_app(opening, host)
        server = create_server(app.server, sockets=[listener], threads=12, ident="")

        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        path = page_of(opening.lab if opening else "batch")
        url = f"http://{name}:{listener.getsockname()[1]}{path}"
        if not is_loopback(host):
            print(
                f"Warning: there is no sign-in. Anyone who can reach {host} can run simulations, "
                "and read, add and delete the logs in your library.",
                file=sys.stderr,
            )
        print(f"SchedScope is at {url} (Ctrl+C stops it)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.run()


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
