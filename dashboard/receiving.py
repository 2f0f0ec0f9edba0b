"""Answering an upload that the disk has no room for.

waitress writes a large body to a temporary file before the application sees it. Left to itself, if
that fails, it drops the connection without a word and holds on to the file.
"""

import tempfile
from contextlib import suppress
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error


class _NoRoom(Error):
    code, reason = 507, "Insufficient Storage"

    def to_response(self, ident: str | None = None) -> Any:
        headers = [("Content-Type", "text/plain; charset=utf-8")]
        return f"{self.code} {self.reason}", headers, self.body.encode()


class _Body(OverflowableBuffer):
    """After a failure it discards the rest, since a browser reads no answer until all is sent."""

    failure = ""

    def append(self, s: bytes) -> None:
        if self.failure:
            return
        try:
            super().append(s)
        except OSError as error:
            self.failure = error.strerror or str(error)
            with suppress(OSError):
                self.close()
            self.buf = None


class _Parser(HTTPRequestParser):
    _body: _Body | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self._body = self.body_rcv.buf = _Body(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed and self._body is not None and self._body.failure:
            self.error = _NoRoom(
                f"The server cannot write in its temporary folder {tempfile.tempdir or ''}: "
                f"{self._body.failure}. Make room there, or set TMPDIR to another folder."
            )
        return consumed


class Channel(HTTPChannel):
    parser_class = _Parser
