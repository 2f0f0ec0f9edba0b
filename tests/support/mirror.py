"""A stand-in for the workload archive, on loopback."""

import gzip
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import logs

LOG = gzip.compress(
    ("; Installation: Test Lab\n; Acknowledge: The Operators\n" + logs.swf()).encode()
)


class Handler(BaseHTTPRequestHandler):
    """Gaia downloads; each other log fails in its own way."""

    def do_GET(self):
        self.server.requests.append(self.path)
        folder = self.path.split("/")[1]
        body = {"l_unilu_gaia": LOG, "l_kth_sp2": LOG, "l_ctc_sp2": b"<html>Sign in</html>"}
        if self.server.everything:
            body, folder = {"": self.server.everything}, ""
        if folder == "l_nasa_ipsc":
            self.server.closing.wait(30)
        elif folder not in body:
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(body[folder])))
            self.end_headers()
            self.wfile.write(body[folder][:40] if folder == "l_kth_sp2" else body[folder])

    def log_message(self, *_):
        pass


@contextmanager
def mirror(monkeypatch, everything=None):
    """With `everything`, each log downloads as those bytes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.closing, server.everything = [], threading.Event(), everything
        monkeypatch.setenv("SCHEDSCOPE_ARCHIVE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
