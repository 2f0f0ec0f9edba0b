"""One worker process, and both ends of the pipe to it.

loky starts a clean interpreter, which is safe from a threaded server, and does not import the
user's script again, so that needs no `__main__` guard.
"""

import os
import pickle
import queue
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..core.errors import OUT_OF_MEMORY, Cancelled, InputError
from ..core.ownership import acting
from ..core.progress import Progress
from ..core.threads import POLL
from .places import WAITING
from .plugin_copy import PluginCopy, load_copy

Work = Callable[[Progress], Any]  # must pickle: a module's function, or a partial of one
_Plugins = tuple[tuple[str, bytes], dict[str, str]]  # a copy's content, and the environment

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


class Died(InputError):
    """The process ended in the middle of its work."""


class Unusable(Exception):
    """No process could start, or the plug-ins cannot be sent to one."""


class Failed(Exception):
    """A bug in the work. Its traceback in the worker is attached as a note."""


class Worker:
    """The parent's end of a worker. Only `end` may be called from several threads at once."""

    def __init__(self) -> None:
        from loky.backend import get_context

        context = get_context("loky")
        self._pipe, theirs = context.Pipe()
        self._plugins: PluginCopy | None = None
        self._ending = threading.Lock()
        self.busy = False
        with theirs:
            self._process = context.Process(
                target=_serve, args=(theirs,), env=_ONE_THREAD, daemon=True
            )
            self._process.start()

    def wait_until_ready(self) -> None:
        self._pipe.recv()

    @property
    def alive(self) -> bool:
        with self._ending:
            return bool(self._process.is_alive())

    def perform(
        self, work: Work, progress: Progress, plugins: PluginCopy | None, pause: Callable[[], bool]
    ) -> Any:
        """If `progress` raises, the worker is left busy: `settle` it or `end` it.

        While `pause()` holds, the work waits at its next report.
        """
        sent: _Plugins | None = None
        if plugins and plugins is not self._plugins:
            self._plugins = None
            try:
                sent = plugins.content, os.environ | _ONE_THREAD
            except Exception as error:
                raise Unusable(f"a plug-in cannot be sent to a worker ({error!r})") from None
        self._send(("work", (work, sent, acting.get())))
        self.busy = True
        kind, value = self._follow(progress, pause)
        self.busy = False
        if sent and not isinstance(value, Unusable):
            self._plugins = plugins
        if kind == "error":
            raise value
        return value

    def _follow(self, progress: Progress, pause: Callable[[], bool]) -> tuple[str, Any]:
        told = "go"
        while True:
            kind, value = self._receive() or ("progress", (progress.fraction, progress.text, []))
            if kind != "progress":
                return kind, value
            fraction, text, points = value
            progress.curve += points
            progress.report(fraction, text)
            wish = "stop" if progress.stopping else "pause" if pause() else "go"
            if wish != told:
                self._send((told := wish, None))

    def settle(self, grace: float) -> None:
        """Ask the work to give up, which keeps the logs it has parsed. Failing that, end it."""
        deadline = time.monotonic() + grace
        with suppress(Died):
            self._send(("cancel", None))
            while self.busy and time.monotonic() < deadline:
                message = self._receive()
                self.busy = message is None or message[0] == "progress"
        if self.busy:
            self.end()

    def end(self) -> None:
        with self._ending:
            if self._process.is_alive():
                with suppress(OSError):
                    os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._process.join()

    def _send(self, message: tuple[str, Any]) -> None:
        try:
            self._pipe.send(message)
        except OSError:
            raise self._death() from None

    def _receive(self) -> tuple[str, Any] | None:
        try:
            return self._pipe.recv() if self._pipe.poll(POLL) else None
        except (EOFError, OSError, MemoryError):  # after half a message, the pipe is of no use
            raise self._death() from None

    def _death(self) -> Died:
        self.end()
        return Died(
            "The process that was doing this died. It may need more memory than there is, or a "
            "plug-in crashes. Try again, or try a smaller run."
        )


class _WorkerEnd:
    """The worker's end. A second thread listens, so messages arrive even while the work is in C."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe
        self._inbox: queue.SimpleQueue[tuple[Work, _Plugins | None, str]] = queue.SimpleQueue()
        self._sending = threading.Lock()
        self._progress = Progress()
        self._unpaused = threading.Event()
        self._busy = False

    def listen(self) -> None:
        sent = 0
        try:
            while True:
                if not self._pipe.poll(POLL if self._busy else None):
                    now = self._progress
                    points = now.curve[sent:]
                    sent += len(points)
                    with self._sending:
                        if self._busy:
                            self._pipe.send(("progress", (now.fraction, now.text, points)))
                    continue
                kind, value = self._pipe.recv()
                if kind == "work":
                    self._progress, self._busy, sent = Progress(self._wait_if_paused), True, 0
                    self._inbox.put(value)
                self._progress.cancelled |= kind == "cancel"
                self._progress.stopping |= kind == "stop"
                self._unpaused.clear() if kind == "pause" else self._unpaused.set()
        finally:
            os._exit(0)  # the parent has gone, however it went

    def _wait_if_paused(self, fraction: float, text: str) -> None:
        if not self._unpaused.is_set():
            self._progress.text = WAITING
            self._unpaused.wait()
            self._progress.report(fraction, text)

    def work(self) -> None:
        message = self._outcome(*self._inbox.get())
        with self._sending, suppress(OSError):
            self._busy = False
            self._pipe.send_bytes(message)

    def _outcome(self, work: Work, plugins: _Plugins | None, user: str) -> bytes:
        """Errors are rebuilt, since a plug-in's own may not survive pickling."""
        error: Exception
        acting.set(user)
        try:
            if plugins:
                content, environment = plugins
                for name in os.environ.keys() - environment.keys():
                    del os.environ[name]
                os.environ.update(environment)
                load_copy(*content)
        except Exception as cause:
            error = Unusable(f"a plug-in cannot be loaded in a worker ({cause!r})")
            return pickle.dumps(("error", error))
        try:
            return pickle.dumps(("result", work(self._progress)))
        except Cancelled:
            error = Cancelled()
        except InputError as cause:
            error = InputError(str(cause), cause.option)
        except MemoryError:
            error = InputError(OUT_OF_MEMORY)
        except (Exception, SystemExit) as cause:
            error = Failed(f"{type(cause).__name__}: {cause}")
            error.add_note(traceback.format_exc())
        return pickle.dumps(("error", error))


def _serve(pipe: Any) -> None:
    from ..labs import get_lab

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    end = _WorkerEnd(pipe)
    threading.Thread(target=end.listen, daemon=True).start()
    get_lab("batch")  # the batch lab imports most of what any run needs
    with suppress(OSError):
        pipe.send("ready")
    while True:
        end.work()
