"""The Learn page. assets/player/dash/learn.js fills it, from the routes here."""

from functools import lru_cache, partial
from hashlib import sha256

from dash import ClientsideFunction, Dash, Input, Output, html
from flask import Blueprint, Response, jsonify, redirect, request
from werkzeug.wrappers import Response as Redirection

from ...engine import sharing
from ...engine.core.errors import InputError, unknown
from ...engine.core.home import scratch_folder, write_file
from ...engine.core.ownership import HOST, acting
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.scenario import Scenario
from ...engine.core.stored import MOST_BYTES
from ...engine.plugins import names_plugin
from ...engine.tables import read_content
from ...engine.teaching.homework.assignment import FILE_NAME, assign, read_assignment
from ...engine.teaching.homework.papers import make_papers
from ...engine.teaching.homework.students import read_students
from ...engine.teaching.lesson import read_lesson
from ...engine.teaching.rehearsal import scenarios_of
from ...engine.teaching.rounds import ROUNDS
from ...engine.workers.places import Lane
from ...engine.workers.plugin_copy import PluginCopy
from ...engine.workers.pool import Pool
from ...engine.workers.single_flight import SingleFlight
from ...engine.workers.tasks import packed_run, unpack_run
from ..components.navigation import add_page
from ..downloads import download
from ..learn.board import position
from ..learn.bundles import bundle, contents, handout
from ..learn.homework import archive
from ..packing import to_json
from ..place import Place
from ..services import link_to, services, while_connected

blueprint = Blueprint("learn", __name__, url_prefix="/api/learn")
_single_flight = SingleFlight()


def layout(**_: object) -> html.Div:
    return html.Div(html.Main(id="learn"), id="learn-page")


def _in_worker(pool: Pool, lane: Lane, progress: Progress, scenario: Scenario) -> Run:
    """Not through the cache: a lesson's own input has a new path each time."""
    return unpack_run(packed_run(pool, scenario, progress, lane), scenario)


def _bundle(content: bytes, uploaded: bool) -> str:
    lane = Lane.SAMPLE if uploaded else Lane.BOUNDED  # an upload may ask for any amount of work
    if names_plugin(content.decode(errors="replace")):  # the plug-in may have changed
        return bundle(content, partial(_in_worker, services().pool, lane, while_connected()))
    return _shared_bundle(content, lane)


@lru_cache(maxsize=32)
def _shared_bundle(content: bytes, lane: Lane) -> str:
    """A class that opens a lesson together waits for one rehearsal."""
    pool = services().pool
    return _single_flight.join(
        sha256(content).hexdigest(),
        lambda progress: bundle(content, partial(_in_worker, pool, lane, progress)),
        while_connected(),
    )


def _bundle_of(name: str) -> str:
    shelf = services().shelf
    return _bundle(shelf.content(name), name in shelf.uploaded())


@blueprint.get("/contents")
def list_contents() -> Response:
    rounds = [{"title": each.title, "summary": each.brief, "goal": each.goal} for each in ROUNDS]
    return jsonify(lessons=contents(services().shelf), rounds=rounds, host=acting.get() == HOST)


@blueprint.post("/lessons")
def upload() -> Response:
    """The body is the file. It is kept only if it passes its checks.

    With `replace=no`, another lesson of that title stays, and the answer says that it `exists`.
    """
    content = request.get_data()[: MOST_BYTES + 1]
    try:
        _bundle(content, uploaded=True)
        if request.args.get("replace") == "no" and (
            title := services().shelf.displaced_by(content)
        ):
            return jsonify(exists=title)
        return jsonify(name=services().shelf.add(content))
    except InputError as error:
        return jsonify(error=str(error))


@blueprint.get("/lessons/<name>")
def lesson(name: str) -> Response:
    return Response(_bundle_of(name), mimetype="application/json")


@blueprint.delete("/lessons/<name>")
def remove(name: str) -> Response:
    services().shelf.remove(name)
    return jsonify(name=name)


@blueprint.get("/lessons/<name>/lesson.toml")
def source(name: str) -> Response:
    shelf = services().shelf
    return download(shelf.content(name), f"{shelf.file_name(name)}.toml", "text/plain")


@blueprint.get("/lessons/<name>/lesson.html")
def export(name: str) -> Response:
    content, called = services().shelf.content(name), services().shelf.file_name(name)
    return download(handout(called, content, _bundle_of(name)), f"{called}.html", "text/html")


@blueprint.post("/lessons/<name>/homework.zip")
def homework(name: str) -> Response:
    """The form has a class list, and may have rounds and the record of earlier homework."""
    if acting.get() != HOST:
        raise InputError("Only the host can set homework here. Use 'schedscope homework'.")
    shelf, form, files = services().shelf, request.form, request.files
    content, progress = shelf.content(name), while_connected()
    listed = files["list"].read() if files.get("list") else form.get("names", "").strip()
    if not listed:
        raise InputError("There are no students. Type their names, or choose a class list.")
    with scratch_folder() as folder:
        write_file(folder / "list", listed)
        students, notices = read_students(read_content(folder / "list", "class list"))
        earlier = None
        if files.get("earlier"):
            write_file(folder / FILE_NAME, files["earlier"].read())
            earlier = read_assignment(folder)
    assignment, more = assign(content, students, None, form.getlist("round", int), earlier)
    plugins = PluginCopy() if names_plugin(assignment.lesson) else None
    papers = services().pool.perform(partial(make_papers, assignment), progress, Lane.FILE, plugins)
    zipped = archive(papers, [*notices, *more, *papers.notices])
    return download(zipped, f"{shelf.file_name(name)}-homework.zip", "application/zip")


@blueprint.get("/lessons/<name>/lab")
def open_in_lab(name: str) -> Redirection:
    """Only now does the lesson's input enter the library, where a link can name it."""
    run = request.args.get("run", "")
    with scenarios_of(read_lesson(services().shelf.content(name))) as scenarios:
        if run not in scenarios:
            raise unknown("run", run, scenarios)
        scenario = sharing.shareable(scenarios[run])
    return redirect(link_to(scenario, Place.from_link(request.args)[0]))


@blueprint.get("/rounds/<number>")
def game(number: str) -> Response:
    if number not in (str(index + 1) for index in range(len(ROUNDS))):
        raise InputError(f"There is no round '{number[:20]}'. Choose from 1 to {len(ROUNDS)}.")
    found = position(ROUNDS[int(number) - 1], request.args.get("moves", ""))
    return Response(to_json(found), mimetype="application/json")


def register(app: Dash) -> None:
    add_page("learn", layout)
    app.server.register_blueprint(blueprint)
    app.clientside_callback(
        ClientsideFunction("schedscope", "showLearn"),
        Output("learn-page", "title"),
        Input("learn-page", "id"),
    )
