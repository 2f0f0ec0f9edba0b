"""Helpers that tests share."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def shared(relative):
    """A reference file kept beside the checkout. The test is skipped when it is absent."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"the reference file {relative} is not beside the checkout")
    return path
