"""Every command and Python example in the manual runs, page by page, in an empty folder.

A block whose fence names a file, as in ```toml june.toml, is first saved under that name.
"""

import gzip
import re
import runpy
import shlex
import shutil
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from schedscope.cli import main
from schedscope.dashboard import server
from support import ROOT, logs
from support.mirror import mirror

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.M | re.S)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# These belong to a cluster or an installer, or would start this very test.
OTHER_PROGRAMS = {"sacct", "pip", "pipx", "redis-server", "ssh", "dask", "git", "cd"}
NEEDS_A_CLUSTER = "dask_jobqueue"


@pytest.fixture(scope="module")
def log():
    """Stands in for the reader's own log, and for each of the archive's."""
    lines = gzip.decompress((ROOT / "sample_traces" / "gaia-like.swf.gz").read_bytes()).splitlines()
    jobs = [line.split() for line in lines if not line.startswith(b";")][:120]
    for job in jobs:
        job[4] = job[7] = b"%d" % -(-int(job[4]) // 16)
    return b"; MaxProcs: 100\n" + b"\n".join(map(b" ".join, jobs)) + b"\n"


@pytest.fixture
def reader(log, tmp_path, monkeypatch):
    """The files that examples suppose the reader to have, and a server that answers once."""
    (folder := tmp_path / "reader").mkdir()
    monkeypatch.chdir(folder)
    for name in ("my-jobs.swf.gz", "june.swf.gz"):
        (folder / name).write_bytes(gzip.compress(log))
    (folder / "my-log.swf").write_bytes(log)
    (folder / "jobs.txt").write_text(logs.sacct())
    shutil.copy(ROOT / "sample_traces" / "archive-ingest.csv", "ingest.csv")
    shutil.copytree(ROOT / "examples", "examples")

    def once(app, **_):
        def run():
            assert app.test_client().get("/", base_url="http://127.0.0.1").status_code == 200

        return SimpleNamespace(run=run)

    monkeypatch.setattr(server, "create_server", once)
    monkeypatch.setattr(server, "_listen", lambda *_: socket.create_server(("127.0.0.1", 0)))
    monkeypatch.setattr(server.webbrowser, "open", lambda _: None)
    monkeypatch.setenv("SCHEDSCOPE_WORKERS", "0")
    with mirror(monkeypatch, everything=gzip.compress(log)):
        yield


def run_command(words, monkeypatch):
    with monkeypatch.context() as patch:
        while re.match(r"\w+=", words[0]):
            patch.setenv(*words.pop(0).split("=", 1))
        program, *arguments = words
        if program in ("schedscope", "scripts/run"):
            with pytest.raises(SystemExit) as ended:
                main(arguments)
            assert ended.value.code == 0, words
        elif program == "python" and Path(arguments[0]).exists():
            patch.setattr(sys, "argv", arguments)
            runpy.run_path(arguments[0], run_name="__main__")
        else:
            script = ROOT / (arguments[0] if program.endswith("python") else program)
            assert program in OTHER_PROGRAMS or script.is_file(), words


@each_page
def test_the_examples_run(page, reader, monkeypatch):
    names = {"__name__": "__main__"}
    for language, file, text in BLOCK.findall(page.read_text("utf-8")):
        if file:
            Path(file).write_text(text, "utf-8")
        elif language == "python":
            code = compile(text, page.name, "exec")
            if NEEDS_A_CLUSTER not in text:
                exec(code, names)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                if words := shlex.split(line, comments=True):
                    run_command(words, monkeypatch)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(BLOCK.sub("", page.read_text("utf-8"))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    linked = {path for path, _ in LINK.findall(PAGES[0].read_text("utf-8"))}
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= linked
