"""The list of commands is instant, and complete."""

import subprocess
import sys

from schedscope.cli import COMMANDS
from schedscope.engine.labs import all_labs


def test_help_lists_every_lab_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "schedscope", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"dash", "flask", "plotly", "pandas", "numpy", "scipy", "sklearn"}
    listed = {line.split()[0] for line in done.stdout.partition("Commands:\n")[2].splitlines()}
    assert listed == set(COMMANDS) >= {lab.command for lab in all_labs()}
