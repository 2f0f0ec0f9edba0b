"""A dashboard in a process of its own, which can be killed and started again."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress

import psutil


class Server:
    def __init__(
        self, home, *arguments, command=(sys.executable, "-m", "schedscope"), cwd=None, env=None
    ):
        self.home, self.port = home, 0
        self._command = [*command, *map(str, arguments), "--no-browser"]
        self._how = {"env": os.environ | {"SCHEDSCOPE_HOME": str(home)} | (env or {}), "cwd": cwd}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        """On a free port at first, and on the same one afterwards."""
        command = [*self._command, "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **self._how)
        try:
            found = re.search(r"http://[\d.]+:(\d+)", self.process.stdout.readline())
            assert found, "the server did not start"
        except BaseException:
            self.kill()
            raise
        self.address, self.port = found[0], int(found[1])

    def kill(self):
        """With no warning, and leaving its workers to notice for themselves."""
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def family(self):
        """Its process, then all that it has started."""
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def until(condition, patience=60):
    """Wait for `condition()` to be true, and return it."""
    deadline = time.monotonic() + patience
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found
