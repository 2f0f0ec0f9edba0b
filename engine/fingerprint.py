"""The key under which a run may be stored: all that its result depends on."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

from .core.scenario import Scenario
from .core.sources import locate
from .labs import get_lab
from .plugins import plugin_digests


@cache
def engine_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def run_key(scenario: Scenario) -> str:
    """A hash of the scenario, its input's content, and the source of the engine and plug-ins."""
    settings = scenario.settings()
    content = locate(scenario.source, get_lab(scenario.lab).samples).digest
    words = set(re.findall(r"[\w-]+", json.dumps(settings)))  # a branch may name a plug-in too
    parts = [scenario.lab, settings, content, plugin_digests(words), engine_digest()]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
