"""Reading or fitting a site from Python."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from ..engine.core.home import write_file
from ..engine.core.progress import Progress
from ..engine.sites import summary
from ..engine.sites.lines import slurm_lines
from ..engine.sites.load import load_site
from ..engine.sites.stored import to_toml
from ..engine.studies.fit.fit import fit_site, keep, open_log, run_on
from ..engine.traces.trust.verdict import Trust
from .frames import Input, source_of
from .runs import FilePath


def site(source: FilePath) -> "Site":
    """Read a folder or zip of Slurm's files, a slurm.conf, a site TOML or a sample site."""
    return Site(os.fspath(source))


def fit(source: Input, until: str | float | None = None, **options: Any) -> "FittedSite":
    """Infer a site from the earlier part of a job log. The options are those of `schedscope fit`.

    The site is kept in the library.
    """
    log, progress = open_log(source_of(source), options), Progress()
    found = fit_site(log, None if until is None else str(until), progress)
    return FittedSite(keep(found, log), run_on(found, log, progress)[1])


class Site:
    """A cluster's nodes and rules. Give it to `simulate` as `site=`."""

    def __init__(self, source: str) -> None:
        self._source, self._site = source, load_site(source)
        self.name = self._site.name
        self.settings: dict[str, Any] = self._site.model_dump(exclude={"notes"})
        self.notes = {kind: list(lines) for kind, lines in self._site.notes}

    @property
    def nodes(self) -> pd.DataFrame:
        """A row a node, in Slurm's order. Memory is in MB."""
        rows = [
            (name, kind.cpus, kind.memory, sum(kind.gpus.values()), ",".join(kind.features))
            for name, kind in self._site.each_node
        ]
        return pd.DataFrame(rows, columns=["name", "cpus", "memory", "gpus", "features"])

    def summary(self) -> dict[str, list[str]]:
        """The site in plain words: lines under their headings."""
        return summary.summary(self._site)

    def slurm_lines(self, other: "Site") -> list[str]:
        """The lines of slurm.conf and the sacctmgr commands that turn this site into `other`."""
        return slurm_lines(self._site, other._site)

    def save(self, path: FilePath) -> None:
        """Write the site as TOML."""
        write_file(Path(path), to_toml(self._site))

    def __fspath__(self) -> str:
        return self._source

    def __repr__(self) -> str:
        return f"<Site {summary.headline(self._site)}>"


class FittedSite(Site):
    """`trust` is the verdict on the jobs that were held out from the fit."""

    def __init__(self, source: str, trust: Trust) -> None:
        super().__init__(source)
        self.trust = trust

    def __repr__(self) -> str:
        return f"<Site {summary.headline(self._site)}; held-out waits: {self.trust.verdict}>"
