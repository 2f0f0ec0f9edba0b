"""What the player and the download links ask of the server.

Each route takes a lab, and a scenario as a link's query in the `scenario` parameter.
"""

from flask import Blueprint, Response, abort, jsonify, request, send_file

from ..engine import sharing
from ..engine.core.errors import InputError
from ..engine.core.run import Run
from ..engine.labs import get_lab
from ..engine.studies.pseudonyms import has_pseudonyms, runs_under
from ..engine.studies.telescope.briefing import brief_of
from ..engine.studies.telescope.pairs import Pairs
from . import moments
from .assets import PLOTLY
from .downloads import download, download_csv, report_words, requested_run
from .packing import to_json
from .place import Place
from .replay import last_step, pack_replay
from .report.brief import BRIEF_FILES, brief_body, brief_file
from .report.runs import metrics_csv, run_report
from .services import link_to, services, while_connected
from .views import get_view

blueprint = Blueprint("schedscope", __name__)


def with_slides(runs: list[Run]) -> tuple[list[Run], list[moments.Slide]]:
    """A report's runs, and the moments that its form sent along. They share any pseudonyms."""
    sent = moments.from_json(request.form.get("moments", "[]"))
    shown = [*(run.scenario for run in runs), *(s for each in sent for s in each.scenarios())]
    if any(map(has_pseudonyms, shown)):
        sent = moments.concealed(sent, anyway=True)
        runs = runs_under(runs, True, services().cache.run)
    return runs, moments.slides(sent)


@blueprint.get("/vendor/plotly.js")
def plotly_library() -> Response:
    return send_file(str(PLOTLY))


@blueprint.get("/api/health")
def health() -> Response:
    """An open page asks this to learn that the server has gone, or is back."""
    return Response("SchedScope", mimetype="text/plain", headers={"Cache-Control": "no-store"})


@blueprint.post("/api/leave")
def leave() -> Response:
    services().tasks.leave(request.args.get("tab", ""))
    return Response(status=204)


@blueprint.get("/api/progress")
def progress() -> Response:
    """Of a request that named its task. Empty before it has begun, and after its end."""
    task = services().tasks.under_way().get(request.args.get("task", ""))
    return jsonify({"fraction": task.progress.fraction, "text": task.progress.text} if task else {})


@blueprint.get("/api/<lab>/replay")
def replay(lab: str) -> Response:
    """The window that holds `step` or `time`; with neither, the opening one."""
    run = requested_run(lab)
    step, time = request.args.get("step", type=int), request.args.get("time", type=float)
    if time is not None and run.clock == "time":
        step = run.step_at(time)
    packed = pack_replay(run, step, overview=request.args.get("overview") != "0")
    return Response(to_json(packed), mimetype="application/json")


@blueprint.get("/api/<lab>/last-step")
def last_step_of_job(lab: str) -> Response:
    return jsonify(step=last_step(requested_run(lab), request.args.get("job", "")))


@blueprint.get("/api/<lab>/why")
def why(lab: str) -> Response:
    run = requested_run(lab)
    step, job = request.args.get("step", 0, type=int), request.args.get("job", type=int)
    if not 0 <= step < len(run.events) or not 0 <= (job or 0) < max(1, len(run.jobs)):
        raise InputError("This run has no such step or job. Reload the page.")
    return jsonify(get_view(lab).why(run, step, job))


@blueprint.get("/api/<lab>/jobs.csv")
def jobs(lab: str) -> Response:
    return download_csv(get_lab(lab).job_table(requested_run(lab)), "jobs.csv")


@blueprint.get("/api/<lab>/metrics.csv")
def metrics(lab: str) -> Response:
    return download(metrics_csv(requested_run(lab)), "metrics.csv", "text/csv")


@blueprint.get("/api/<lab>/scenario.toml")
def scenario(lab: str) -> Response:
    return download(sharing.to_toml(requested_run(lab).scenario), "scenario.toml", "text/plain")


@blueprint.post("/api/<lab>/report.html")
def report(lab: str) -> Response:
    place, _ = Place.from_link(request.form)
    (run,), slides = with_slides([requested_run(lab)])
    obtain = services().cache.run
    page = run_report(run, *report_words(), slides, place, obtain, while_connected())
    return download(page, "report.html", "text/html")


@blueprint.get("/api/buffer/pairs/<name>")
def pairs(name: str) -> Response:
    """An observing plan's brief, its body for the page, or the table behind it."""
    if name not in (*BRIEF_FILES, "body.html", "pairs.csv"):
        abort(404)
    found = Pairs(requested_run("buffer"), while_connected())
    if name == "pairs.csv":
        return download_csv(found.table(), name)
    brief = brief_of(found)
    if name == "body.html":
        return download(brief_body(brief), name, "text/html")
    link = request.host_url.rstrip("/") + link_to(brief.replays[0])
    return download(brief_file(brief, name, link), name, BRIEF_FILES[name])
