"""The page of measured figures is the one that the benchmarks write."""

import importlib

import pytest

from support import ROOT


@pytest.fixture
def page(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("page")


def test_every_benchmark_has_a_section_with_its_method_and_figures(page):
    scripts = {path.stem for path in page.HERE.glob("*.py")} - {"__main__", "page", "yardstick"}
    assert set(page.BENCHMARKS) == scripts
    for name in scripts:
        assert f"{page.method(name)}\n| Case |" in page.PAGE.read_text("utf-8"), name


def test_writing_one_section_keeps_the_others_and_leaves_out_targets(page, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "PAGE", tmp_path / "page.md")
    page.PAGE.touch()
    page.write({"sweep": [["Old", "1x", "", ""]], "fit": [["KTH", {"A": "1", "B": "2"}, "", ""]]})
    rows = [["New", "2x", "at most 1", "MISSED"], ["A check", "", "yes", "met"]]
    page.write({"sweep": rows, "fit": [["KTH", "the log is absent", "", "skipped"]]})
    _, fit, sweep = page.PAGE.read_text("utf-8").split("\n## ")
    assert fit.endswith("\n\n| Case | A | B |\n|---|---|---|\n| KTH | 1 | 2 |\n")
    assert sweep.endswith("\n\n| Case | Figure |\n|---|---|\n| New | 2x |\n")
