"""An installed copy, served from outside the checkout. Dependencies come from this environment."""

import json
import os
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


@pytest.fixture
def checkout(tmp_path_factory):
    """A copy of the working tree, so that building leaves nothing in the real one."""
    copy = tmp_path_factory.mktemp("checkout")
    for name in (*FOLDERS, "schedscope"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


def pip(*words):
    quietly = ("--quiet", "--no-deps", "--disable-pip-version-check")
    lazily = os.environ | {"PIP_COMPILE": "0"}  # unlike the flag, it reaches the build's own pip
    subprocess.run([sys.executable, "-m", "pip", *words, *quietly], check=True, env=lazily)


def serves_the_dashboard(wheel, folder):
    venv.create(folder / "env")
    python = folder / "env" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    (packages,) = (folder / "env").glob("**/site-packages")
    pip("--python", python, "install", wheel)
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


def git_address(checkout):
    """Building from it leaves out whatever .gitignore does."""
    settings = ("user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false")
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        subprocess.run([*git, *words], cwd=checkout, check=True)
    return f"git+{checkout.as_uri()}"


def test_a_wheel_built_from_a_git_address_holds_every_source_file_and_serves(checkout, tmp_path):
    expected = {
        "schedscope/" + path.relative_to(checkout).as_posix().removeprefix("schedscope/")
        for name in (*FOLDERS, "schedscope")
        for path in (checkout / name).rglob("*")
        if path.is_file() and path.suffix != ".ts"
    }
    source = git_address(checkout) if shutil.which("git") else checkout
    pip("wheel", source, "--wheel-dir", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if "dist-info" not in name} == expected
    serves_the_dashboard(wheel, tmp_path)
