import os
import signal
import subprocess
import sys

import psutil
import pytest

from support import ROOT
from support.servers import until

# The first solve is swapped for one that never ends.
SCRIPT = """
import pathlib, sys, scipy.optimize
from schedscope.cli import main
from support.tasks import stuck_in_highs

def endless(*given, **named):
    scipy.optimize.milp = milp
    stuck_in_highs(marker, None)

marker, milp, scipy.optimize.milp = pathlib.Path(sys.argv.pop(1)), scipy.optimize.milp, endless
main()
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_an_exact_solve(tmp_path):
    marker = tmp_path / "solving"
    words = ["convex", "random", "--job-count=60", "--algorithm=exact", "--time-limit=600"]
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT, marker, *words],
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    ) as process:
        try:
            until(marker.exists)
            used = psutil.Process(process.pid).cpu_times
            before = used().user
            until(lambda: used().user > before + 0.3)  # by now it is in C
            process.send_signal(signal.SIGINT)
            _, error = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, error.strip()) == (130, "")
