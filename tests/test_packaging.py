"""Installed copies, served from outside the checkout. Dependencies come from this environment."""

import json
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest

from support import ROOT
from support.browser import serving

FOLDERS = ("engine", "dashboard", "assets", "sample_traces")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the working tree, so that building leaves nothing in the real one."""
    copy = tmp_path_factory.mktemp("checkout")
    for name in (*FOLDERS, "schedscope"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


def pip(python, *words):
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, *words, "--quiet", "--no-deps"],
        check=True,
    )


def serves_the_dashboard(requirement, folder):
    venv.create(folder / "env")
    python = folder / "env" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    (packages,) = (folder / "env").glob("**/site-packages")
    pip(python, "install", requirement)
    # A path in a .pth file lends the dependencies, but not the editable install's own hook.
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    (folder / "dashboard.py").write_text("raise SystemExit('a file of the user was imported')")

    where = [python, "-c", "import schedscope.dashboard as d; print(d.__file__)"]
    assert str(packages) in subprocess.check_output(where, cwd=folder, text=True)
    with serving(folder / "home", command=[python.parent / "schedscope"], cwd=folder) as address:

        def get(path):
            return build_opener(ProxyHandler({})).open(address + path).read().decode()

        assert "/assets/1-base.css" in get("/")
        assert "--surface" in get("/assets/1-base.css")
        assert "class Player" in get("/assets/player/player.js")
        assert json.loads(get("/api/batch/replay?scenario=source%3Dteaching"))["jobCount"] == 12


def test_the_wheel_holds_every_source_file_and_serves(checkout, tmp_path):
    expected = {
        "schedscope/" + path.relative_to(checkout).as_posix().removeprefix("schedscope/")
        for name in (*FOLDERS, "schedscope")
        for path in (checkout / name).rglob("*")
        if path.is_file() and path.suffix != ".ts"
    }
    pip(sys.executable, "wheel", checkout, "--wheel-dir", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if "dist-info" not in name} == expected
    serves_the_dashboard(wheel, tmp_path)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_an_install_from_a_git_address_serves(checkout, tmp_path):
    who = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *words], cwd=checkout, check=True)
    serves_the_dashboard(f"git+{checkout.as_uri()}", tmp_path)
