"""No export gives a real name under pseudonyms, and no report says where a file is kept."""

import gzip
import io
import json
import re
import shutil
import zipfile
from urllib.parse import parse_qs, unquote_plus, urlencode

import pytest
import tomli_w

import schedscope as ss
from schedscope.cli import main
from schedscope.dashboard import moments
from schedscope.dashboard.app import create_app
from schedscope.dashboard.comparing import Comparing
from schedscope.dashboard.sweeps.question import Question
from schedscope.dashboard.workbench.pickers import site_choices
from schedscope.engine import sharing
from schedscope.engine.core.sources import sample_path
from schedscope.engine.labs import MODULES, execute, get_lab
from schedscope.engine.studies.tune.space import WEIGHTS
from schedscope.engine.traces.editing import with_pseudonyms
from support import ROOT
from support.clients import LocalTab, form_of
from support.exports import unpacked, unzipped

pytestmark = pytest.mark.slow

FOLDER = "home-of-ada"
# The cluster, its users, accounts and nodes, a partition, a QOS, and the folder they are kept in.
PRIVATE = re.compile(
    rf"hogwarts|user0\d|physics|chemistry|biology|(?:cpu|gpu|mem)\[?0\d|bigmem|scavenger|{FOLDER}"
)
LIMIT = "account/physics.max_jobs"
ASKED = {"first": 40, "accounts": "!biology", "limits": "account/chemistry.shares=5"}
FLAGS = [word for name, value in ASKED.items() for word in (f"--{name}", value)]


def leaks(exports):
    found = {name: sorted({*PRIVATE.findall(unpacked(text))}) for name, text in exports.items()}
    return {name: names for name, names in found.items() if names}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / FOLDER).mkdir()
    return folder


@pytest.fixture
def cluster(folder):
    """The paths of a log and of its site."""
    (site := folder / "hogwarts").mkdir()
    for file in (ROOT / "sample_traces" / "busy-site").iterdir():
        (site / file.name).write_text(file.read_text().replace("demo", "hogwarts"))
    log = folder / "sacct.txt"
    log.write_bytes(gzip.decompress((ROOT / "sample_traces" / "busy-site.txt.gz").read_bytes()))
    return log, site


@pytest.fixture
def plain(cluster):
    """The scenario as a page has it, with its files in the library."""
    log, site = cluster
    return sharing.shareable(sharing.open_scenario(log, "batch", {"site": site, **ASKED}))


@pytest.fixture
def client():
    return create_app().server.test_client()


@pytest.fixture
def command(capsys, tmp_path):
    """All that a command prints and writes. Each of `outputs` is a flag that names a file."""

    def run(*words, outputs=()):
        files = {flag: tmp_path / f"out-{flag}.toml" for flag in outputs}
        named = (word for flag, file in files.items() for word in (f"--{flag}", file))
        with pytest.raises(SystemExit) as stopped:
            main([*map(str, (*words, *named))])
        printed = "".join(capsys.readouterr())
        assert not stopped.value.code, printed
        return {"printed": printed} | {
            flag: file.read_text("utf-8") for flag, file in files.items()
        }

    return run


def test_the_search_sees_into_packed_data_and_attached_tables(plain, client):
    page = client.post(f"/api/batch/report.html?{urlencode({'scenario': sharing.to_query(plain)})}")
    data = re.search(r'<script id="data".*?</script>', page.text)[0]
    table = re.search(r'<a download="jobs.csv".*?>', page.text)[0]
    assert not PRIVATE.search(table)
    found = leaks({"data": data, "table": table})
    assert {"user01", "physics"} <= {*found["data"]} & {*found["table"]}


SWEEP = ("--workers", 1, "--vary", f"limits={LIMIT}=1..2")
COMMANDS = {
    "run": (["run", "--recorded"], ["jobs", "report", "save", "swf", "evalys"]),
    "sweep": (["sweep", *SWEEP, "--baseline", f"limits={LIMIT}=2"], ["out", "summary", "report"]),
    "search": (["search", *SWEEP, "--goal", "mean_wait<=9h"], ["out", "report"]),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_no_command_on_a_site_gives_a_name_or_a_path(cluster, command, name):
    (verb, *words), outputs = COMMANDS[name]
    asked = [verb, cluster[0], *words, "--site", cluster[1], *FLAGS, "--pseudonyms"]
    exports = command(*asked, outputs=outputs) | {"json": command(*asked, "--json")["printed"]}
    assert leaks(exports) == {}
    assert "account-" in exports["report"]


def test_nor_does_a_plans_brief_or_its_slides(cluster, command, folder):
    log, site = cluster
    baseline = {"source": str(log), "site": str(site), "pseudonyms": True, **ASKED}
    options = [
        {"name": "A limit", "limits": f"{LIMIT}=1"},
        {"name": "More nodes", "add_nodes": "bigmem:1"},
    ]
    plan, slides = folder / "plan.toml", folder / "brief.pptx"
    values = {"version": 1, "workloads": 3, "baseline": baseline, "option": options}
    plan.write_text(tomli_w.dumps(values))
    exports = command("plan", plan, "--workers", 1, "--slides", slides, outputs=["report", "out"])
    exports["slides"] = unzipped(slides.read_bytes())
    assert leaks(exports) == {}
    assert "account-" in exports["report"] and "account-" in exports["slides"]


@pytest.mark.parametrize(
    ("verb", "outputs"), [("history", ["csv", "report"]), ("inspect", ["jobs", "table", "swf"])]
)
def test_no_command_on_a_log_does(cluster, command, verb, outputs):
    asked = [verb, cluster[0], "--accounts", "!biology", "--pseudonyms"]
    exports = command(*asked, outputs=outputs) | {"json": command(*asked, "--json")["printed"]}
    assert leaks(exports) == {}


def test_a_comparison_on_the_command_line_takes_them_from_any_side(cluster, command, plain):
    log, site = cluster
    ss.simulate(log, site=site, **ASKED).save(saved := log.with_name("a.toml"))
    asked = ["compare", saved, "--with", "pseudonyms=true", "--with", "site=hogwarts"]
    exports = command(*asked, "--by", "user", "--by", "account", outputs=["report"])
    assert leaks(exports | {"json": command(*asked, "--json")["printed"]}) == {}
    assert "so all of them do" in exports["printed"]


def test_a_sweep_over_logs_and_sites_names_neither_folders_nor_clusters(cluster, command):
    log, site = cluster
    shutil.copytree(site, other := site.with_name("hogwarts-2"))
    (other / "sshare.txt").unlink()
    shutil.copy(log, second := log.with_name("second.txt"))
    vary = ["--vary", f"source={log},{second}", "--vary", f"site={site},{other}", "--workers", 1]
    asked = ["sweep", log, "--site", site, *FLAGS, *vary, "--pseudonyms"]
    exports = command(*asked, outputs=["out", "summary", "report"])
    assert leaks(exports | {"json": command(*asked, "--json")["printed"]}) == {}
    assert "put the real names back" in exports["report"]


def test_what_is_quoted_under_pseudonyms_repeats_the_same_runs(cluster, tmp_path):
    log, site = cluster
    vary = {"limits": f"{LIMIT}=1|{LIMIT}=50"}
    real, hidden = (
        ss.sweep(log, vary, site=site, first=40, workers=1, pseudonyms=on).table
        for on in (False, True)
    )
    assert hidden["limits"].tolist() == [f"account/account-3.max_jobs={n}" for n in (1, 50)]
    assert hidden["mean_wait"].tolist() == real["mean_wait"].tolist()
    assert real["mean_wait"][0] > real["mean_wait"][1]

    run = ss.simulate(log, site=site, pseudonyms=True, **ASKED)
    run.save(saved := tmp_path / "saved.toml")
    assert leaks({"saved": saved.read_text()}) == {}
    assert ss.simulate(saved).metrics == run.metrics


def test_nor_does_a_figure_or_a_table_for_a_paper_or_a_notebooks_cell(plain, client):
    hidden = plain.replace(pseudonyms=True, limits=f"{LIMIT}=1")
    question = Question(plain.replace(pseudonyms=True), (f"limits={LIMIT}=1..2",))
    files = ["figure.svg", "table.tex"]
    run = ss.Run(execute(hidden))
    for exports in (
        fetched(client, "sweep/paper", files, question.query),
        fetched(client, "comparison", files, Comparing((plain, hidden)).query),
        {"cell": ss.compare(ss.Run(execute(plain)), run)._repr_html_() + run._repr_html_()},
    ):
        assert leaks(exports) == {}
        assert all("account-" in text for text in exports.values())


def test_nor_does_a_tuning(plain, client):
    weights = (f"{name}=default" for name in WEIGHTS)
    vary = "; ".join([f"limits={LIMIT}=1", "order=fifo", "promote_after=default", *weights])
    query = urlencode({"scenario": sharing.to_query(plain.replace(pseudonyms=True)), "vary": vary})
    exports = fetched(client, "tune", ["settings.csv"], query)
    assert leaks(exports) == {}
    assert "account-3.max_jobs=1" in exports["settings.csv"]


def test_python_compares_under_them_from_any_side(cluster, tmp_path):
    log, site = cluster
    real = ss.simulate(log, site=site, **ASKED)
    hidden = real.vary(pseudonyms=True, limits=f"{LIMIT}=1")
    for compared in (ss.compare(real, hidden), ss.compare(hidden, real)):
        compared.report(report := tmp_path / "report.html")
        exports = {
            "report": report.read_text("utf-8"),
            "tables": compared.jobs.to_csv() + compared.by("user").to_csv() + repr(compared),
            "findings": " ".join(compared.findings()),
        }
        assert leaks(exports) == {}


# Every route that gives a file, by the kind of question that it takes.
RUN_FILES = ["jobs.csv", "metrics.csv", "scenario.toml", "report.html"]
LOG_FILES = ["jobs.swf", "evalys.csv", "attempts.csv", "site.toml"]
SWEEP_FILES = ["runs.csv", "summary.csv", "report.html"]
COMPARISON_FILES = ["metrics.csv", "job-changes.csv", "by-user.csv", "by-account.csv"]
HISTORY_FILES = ["by-user.csv", "periods.csv", "report.html"]
NEVER_UNDER_PSEUDONYMS = [
    *("/api/convex/instance.json", "/api/library/site.toml", "/api/papers/points.csv"),
    *("/api/learn/lessons/<name>/lesson.toml", "/api/learn/lessons/<name>/lesson.html"),
    *("/api/learn/lessons/<name>/homework.zip", "/api/buffer/plan.csv"),
    "/api/buffer/pairs/<name>",
]


def test_every_route_that_gives_a_file_is_searched_here(client):
    rules = {rule.rule for rule in client.application.url_map.iter_rules()}
    assert {rule for rule in rules if re.fullmatch(r"/api/.*(\.\w+|/<name>)", rule)} == {
        *(f"/api/<lab>/{file}" for file in RUN_FILES),
        *(f"/api/batch/{file}" for file in LOG_FILES),
        *(f"/api/sweep/{file}" for file in SWEEP_FILES),
        *("/api/moments/moments.toml", "/api/moments/report.html", "/api/plan/<name>"),
        *("/api/comparison/<name>", "/api/history/<name>", "/api/learn/lessons/<name>"),
        *("/api/sweep/paper/<name>", "/api/tune/settings.csv"),
        *NEVER_UNDER_PSEUDONYMS,
    }


def fetched(client, folder, files, query, **form):
    answers = {
        file: client.open(
            f"/api/{folder}/{file}?{query}", method="POST" if "html" in file else "GET", data=form
        )
        for file in files
    }
    assert all(answer.status_code == 200 for answer in answers.values()), answers
    return {file: answer.text for file, answer in answers.items()}


def test_no_export_of_a_run_on_the_page_does(plain, client):
    asked = plain.replace(pseudonyms=True)
    query = urlencode({"scenario": sharing.to_query(asked)})
    exports = fetched(client, "batch", RUN_FILES + LOG_FILES, query)
    shown = execute(asked).scenario
    for spell in (sharing.to_query, sharing.to_command, sharing.to_python):
        exports[spell.__name__] = spell(shown)
    assert leaks(exports) == {}
    labels = [site_choices(each)[1]["label"] for each in (asked, shown.replace(pseudonyms=False))]
    assert labels == [f"Site: site-{plain.site[-16:-12]}", "Site: hogwarts"]


def test_no_export_of_a_plan_on_the_page_does(plain):
    typed = {
        "own": {"question": "Is hogwarts fair to user01?", "workloads": "3"},
        "costs": {},
        "node": [{"id": "0", "name": "bigmem", "partition": "bigmem"}],
        "option": [{"buy:0": "1", "limits": f"{LIMIT}=1", "demand": "account/physics:+9%"}],
    }
    tab, asked = LocalTab(create_app().server), {"revision": 1, "draft": typed, "start": None}
    form = form_of("batch", plain.replace(pseudonyms=True).settings())
    checked = tab.begin("draft", asked, *form).finish().shown["plan-checked"]["data"]
    exports = {"answer": json.dumps(tab.begin("plan", checked).finish().shown)}
    assert "Is site fair to user-" in exports["answer"]
    for file in ("plan.toml", "brief.html", "options.csv", "groups.csv", "runs.csv", "brief.pptx"):
        answer = tab.client.get(f"/api/plan/{file}?{checked['query']}")
        assert answer.status_code == 200
        if file.endswith("pptx"):
            slides = zipfile.ZipFile(io.BytesIO(answer.data))
            exports[file] = str([slides.read(name) for name in slides.namelist() if "xml" in name])
        else:
            exports[file] = answer.text
    assert leaks(exports | {"address": unquote_plus(checked["query"])}) == {}


def test_no_export_of_a_comparison_does_whichever_side_has_them(plain, client):
    hidden = plain.replace(pseudonyms=True, limits=f"{LIMIT}=1")
    files, query = [*COMPARISON_FILES, "report.html"], Comparing((plain, hidden)).query
    assert leaks(fetched(client, "comparison", files, query)) == {}
    other_way = Comparing.parse(parse_qs(Comparing((hidden, plain)).query))
    assert all(each.pseudonyms for each in other_way.scenarios)


def test_the_box_on_the_compare_page_stands_for_every_run(plain):
    ticked = Comparing((plain, plain, plain)).edited(plain.replace(pseudonyms=True))
    assert [each.pseudonyms for each in ticked.scenarios] == [True] * 3
    assert leaks({"baseline": sharing.to_query(ticked.scenarios[0])}) == {}
    assert not any(each.pseudonyms for each in ticked.edited(plain).scenarios)


@pytest.mark.parametrize("goal", ["", "mean_wait<=9h"])
def test_no_export_of_the_sweep_page_does(plain, client, goal):
    question = Question(plain.replace(pseudonyms=True), (f"limits={LIMIT}=1..2",), goal=goal)
    exports = fetched(client, "sweep", SWEEP_FILES, question.query)
    assert leaks(exports | {"link": question.concealed().query}) == {}


def test_no_export_of_the_history_page_does(plain, client):
    asked = plain.replace(pseudonyms=True, site=None, limits=None)
    assert (
        leaks(fetched(client, "history", HISTORY_FILES, sharing.to_query(asked) + "&by=user")) == {}
    )


def test_a_moment_from_before_they_were_turned_on_gets_them_too(plain, client):
    real, hidden = (sharing.to_query(with_pseudonyms(plain, on)) for on in (False, True))
    before = {"runs": [real], "caption": "Job 7 of user01 waits for cpu[01-02] in bigmem."}
    sample = {"runs": ["v=1&source=tour"], "caption": "User 1 of the tour"}
    sequence = json.dumps([before, sample, {"runs": [hidden]}])
    saved = client.post("/api/moments/moments.toml", data=sequence).text
    exports = {
        "saved": saved,
        "sequence": client.post("/api/moments/report.html", data={"moments": sequence}).text,
    }
    for own, other in ((hidden, before), (real, {"runs": [hidden]})):
        query, attached = urlencode({"scenario": own}), json.dumps([other])
        exports[own] = fetched(client, "batch", ["report.html"], query, moments=attached).popitem()[
            1
        ]
    assert leaks(exports) == {}
    first, second, _ = moments.from_toml(saved.encode())
    assert first.caption == "Job 7 of … waits for …[01-02] in …."
    assert second.plain() == moments.from_json(json.dumps([sample]))[0].plain()


@pytest.mark.parametrize("lab", MODULES)
def test_no_report_of_any_lab_holds_a_path(folder, tmp_path, lab):
    sample = next(each for each in get_lab(lab).samples.values() if each.file)
    first, second = (
        shutil.copy(sample_path(sample), folder / f"{name}-{sample.file}") for name in "ab"
    )
    run = ss.simulate(first, lab=lab, **sample.preset)
    swept = ss.sweep(first, {"source": [first, second]}, lab=lab, workers=1, **sample.preset)
    for result in (run, ss.compare(run, run.vary(source=second)), swept):
        result.report(report := tmp_path / "report.html")
        text = unpacked(report.read_text("utf-8"))
        assert first.name in text and FOLDER not in text and tmp_path.name not in text


def test_no_brief_of_a_telescope_holds_a_path(folder, tmp_path):
    (plan := folder / "june.csv").write_text("name,start,duration,rate,work\nA,0,1h,1 TB/s,1h\n")
    ss.size(plan, storage_price="$90/TB", island_price="400k").report(brief := tmp_path / "b.html")
    text = unpacked(brief.read_text("utf-8"))
    assert plan.name in text and FOLDER not in text and tmp_path.name not in text
