"""Running one study, or judging its claims without running it."""

from schedscope.engine.studies.papers import find_studies
from schedscope.engine.studies.papers.reproduction import reproduce_all
from schedscope.engine.studies.papers.verdicts import Results


def reproduce(name, trace=None, **how):
    (result,) = reproduce_all(find_studies(name), trace, **how)
    return result


def verdicts_on(name, value_of):
    """Each claim's verdict, were each point to measure `value_of(point)`."""
    (study,) = find_studies(name)
    measured = {
        (figure.name, point.series, point.x): (value_of(point),) * point.repeats
        for figure in study.figures(study.sample)
        for point in figure.points
    }
    return [claim.judge(Results(measured)).verdict for claim in study.claims]
