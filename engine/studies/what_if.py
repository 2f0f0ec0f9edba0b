"""A what-if on a site beside its unchanged scenario, partition by partition."""

from contextlib import suppress

from ..core.errors import InputError
from ..core.run import Run
from ..traces.load import options_of
from ..traces.trust.verdict import Trust
from ..traces.trust.what_ifs import changes_in, unchanged
from .compare import partition_waits, partitions_in_words
from .trust import Obtain


def unchanged_run(run: Run, obtain: Obtain | None) -> Run | None:
    """None unless the run is a what-if on a site, and the other can be had."""
    if obtain and "site" in run.facts and changes_in(options := options_of(run), same_size=True):
        with suppress(InputError):
            return obtain(scenario) if (scenario := unchanged(options)) != options else None
    return None


def effect_in_words(run: Run, obtain: Obtain | None, trust: Trust | None) -> list[str]:
    if (before := unchanged_run(run, obtain)) is None:
        return []
    names = ("the unchanged scenario", "this one")
    return partitions_in_words(partition_waits(before, run), names, trust and trust.basis)
