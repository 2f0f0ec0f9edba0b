"""The list of commands is instant and complete, and the labs' commands are alike."""

import os
import re
import subprocess
import sys

import pytest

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


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_a_labs_help_names_its_samples_and_the_shared_flags(cli, lab):
    code, text, _ = cli(lab.command, "--help")
    listed = re.findall(r"(?m)^    (\S+)  ", text.partition("Arguments:")[0])
    assert (code, listed) == (0, list(lab.samples))
    assert all(f"  --{flag} " in text for flag in ("json", "jobs", "report", "save", "seed"))
    assert ("--plugin" in text) == ("--swf" in text) == (lab.name == "batch")


def test_every_lab_takes_the_decimal_mark_by_name_or_as_itself():
    kinds = [lab.scenario_type for lab in all_labs() if "decimal" in lab.scenario_type.options()]
    assert len(kinds) >= 3
    for kind in kinds:
        point, dot, comma, mark = (
            kind.parse({"source": "file", "decimal": text}) for text in ("point", ".", "Comma", ",")
        )
        assert point == dot != comma == mark


def test_output_is_utf8_under_a_code_page_that_lacks_some_signs():
    command = [sys.executable, "-m", "schedscope", "compare", "teaching", "--with", "policy=fcfs"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1251"}
    done = subprocess.run(command, capture_output=True, env=environment, check=True)
    assert "▲" in done.stdout.decode("utf-8")


def test_flags_that_are_no_options_take_quantities_too(cli, tmp_path):
    assert cli("generate", "a.swf", "--jobs", "1,024", "--runtime", "3 h 20 min")[0] == 0
    assert (
        "--jobs 1024 " in (text := (tmp_path / "a.swf").read_text()) and "--runtime 12000" in text
    )
    code, _, error = cli("generate", "b.swf", "--load", "1,5")
    assert code == 2 and "comma could mark decimals" in error
