"""`schedscope reproduce`."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.core.units import show
from ..engine.studies.papers import all_papers, find_studies
from ..engine.studies.papers.inputs import choose_input
from ..engine.studies.papers.reproduction import (
    Reproduction,
    measure_of,
    ours_heading,
    reproduce_all,
)
from ..engine.studies.papers.verdicts import spell_position
from .files import check_outputs
from .flags import JsonFlag, flag
from .output import (
    audit_object,
    exit_on_violations,
    print_json,
    print_table,
    progress_bar,
    say,
    tell,
)


def reproduce(
    study: Annotated[
        str | None,
        typer.Argument(metavar="[STUDY]", help="A study, or a paper for all of its studies."),
    ] = None,
    trace: Annotated[
        str | None,
        flag("SOURCE", "Default: the paper's log if fetched, else a sample."),
    ] = None,
    out: Annotated[Path | None, flag("POINTS.csv", "Write a row for each point.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Rerun a paper's experiments and judge its claims. With no STUDY, list them."""
    if study is None:
        _list(as_json)
        return
    studies = find_studies(study)
    check_outputs([trace, *(choose_input(each, trace).source for each in studies)], out)
    with progress_bar() as progress:
        results = reproduce_all(studies, trace, progress)
    tell({each.text: each for result in results for each in result.changes}.values())
    if as_json:
        print_json({"studies": [_as_object(result) for result in results]})
    else:
        for result in results:
            _print(result)
    if out:
        write_file(out, to_csv(pd.concat([result.table() for result in results])))
    exit_on_violations([violation for result in results for violation in result.violations])


def _list(as_json: bool) -> None:
    papers = all_papers()
    if as_json:
        rows = [(paper, study) for paper in papers for study in paper.studies]
        print_json(
            {"studies": [{"paper": p.name, "study": s.name, "title": s.title} for p, s in rows]}
        )
        return
    width = max(len(study.name) for paper in papers for study in paper.studies)
    for paper in papers:
        say(f"{paper.name}: {paper.authors}, {paper.title}")
        for study in paper.studies:
            say(f"  {study.name:{width}}  {study.title}")


def _as_object(result: Reproduction) -> dict[str, Any]:
    return {
        "study": result.study.name,
        "title": result.study.title,
        "input": vars(result.input),
        "claims": result.claims(),
        "points": result.points(),
        "notes": result.study.notes,
        "audit": audit_object(result.violations),
    }


def _print(result: Reproduction) -> None:
    study = result.study
    say("\n".join(filter(None, (f"{study.name}. {study.title}", study.summary, result.input.note))))
    for figure in result.figures:
        measure = measure_of(figure)
        say(f"\n{figure.title}: {measure.label.lower()}")
        rows = [
            (
                point.series,
                spell_position(point.x),
                show(point.published, measure.unit),
                show(result.ours(figure, point), measure.unit),
            )
            for point in figure.points
        ]
        print_table(rows, ("", figure.x_label, "Published", ours_heading(figure)))
    say()
    for claim, judgement in result.verdicts:
        say(f"{judgement.verdict.upper()}: {claim}\n  {judgement.evidence}")
    say("".join(f"\nNote: {note}" for note in study.notes) + "\n")
