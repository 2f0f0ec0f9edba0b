"""The key under which a run may be stored: all that it depends on, unless it uses a plug-in."""

import hashlib
import json
from functools import cache
from pathlib import Path

from .core.scenario import Scenario
from .labs import get_lab


@cache
def engine_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def run_key(scenario: Scenario) -> str:
    """The inputs' digests, a slash, and a hash of them, the scenario and the engine's source."""
    settings = scenario.settings()
    content = [found.digest for found in get_lab(scenario.lab).locate(scenario).values()]
    parts = [scenario.lab, settings, content, engine_digest()]
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
    return f"{'+'.join(content)}/{digest}"
