"""What every study that ends in a brief offers."""

from pathlib import Path

from ..engine.core.home import write_file
from ..engine.studies.brief import Brief
from .runs import FilePath


class Briefed:
    _brief: Brief

    def findings(self) -> list[str]:
        return [self._brief.headline, *self._brief.reasons]

    def report(self, path: FilePath) -> None:
        """Write the brief as one HTML file, which works offline and prints on two pages."""
        from ..dashboard.report.brief import brief_report

        write_file(Path(path), brief_report(self._brief))

    def slides(self, path: FilePath) -> None:
        """Write the brief as a PowerPoint file."""
        from ..dashboard.report.powerpoint import brief_slides

        write_file(Path(path), brief_slides(self._brief))

    def _repr_html_(self) -> str:
        from ..dashboard.report.brief import brief_report
        from ..dashboard.report.page import framed

        return framed(brief_report(self._brief))

    def __repr__(self) -> str:
        return "\n".join([self._brief.question, *self.findings()])
