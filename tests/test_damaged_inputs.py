"""Pages, reports and commands give one account of a damaged input. The counts are made by hand."""

import html
import json
import re
from urllib.parse import urlencode

import pytest

from schedscope.cli import main
from schedscope.engine.labs import all_labs
from support.browser import serving_alone
from support.clients import Tab, form_of

pytestmark = pytest.mark.slow

SACCT = """JobID|User|Submit|Start|End|NCPUS|Timelimit|State
1|ann|2025-03-03T08:00:00|2025-03-03T08:00:00|2025-03-03T08:10:00|4|01:00:00|REQUEUED
1|ann|2025-03-03T08:10:00|2025-03-03T08:12:00|2025-03-03T08:40:00|4|01:00:00|COMPLETED
1.batch||2025-03-03T08:12:00|2025-03-03T08:12:00|2025-03-03T08:40:00|4||COMPLETED
2|bob|2025-03-03T08:20:00|2025-03-03T08:40:00|2025-03-03T09:10:00|4|00:20:00|COMPLETED
3|bob|soon|2025-03-03T09:10:00|2025-03-03T09:20:00|2|01:00:00|COMPLETED
4|ann|2025-03-03T08:30:00|2025-03-03T09:10:00|2025-03-03T09:20:00|2|01:00:00|COMPLETED
"""
TASKS = "id,cost,parents,data\na,3,,\nid,cost,parents,data\nb,4,a,100\nc,5,a,\n"
INFLOW = "hour,inflow\n" + "".join(
    f"{hour},{'NaN' if hour in (10, 11, 50) else 5 + hour * hour % 7}\n" for hour in range(200)
)
CONVEX = {
    "nodes": "CCICC",
    "jobs": [{"time": 2, "compute": 1, "io": [2, 2]}, {"time": 3, "compute": 2, "io": 1}],
}
DAMAGED = {
    "batch": (
        ("jobs.txt", SACCT, {}),
        "6 rows: 3 kept, 1 joined to those, 2 skipped. 1 adjustment.",
        "1 skipped: job step (line 4)",
        "1 skipped: unreadable submit time (line 6)",
        "1 joined: earlier attempt of a job (line 2)",
        "1 adjusted: ran past its request: the request is raised",
    ),
    "workflow": (
        ("tasks.csv", TASKS, {}),
        "4 rows: 3 kept, 1 skipped. 1 adjustment.",
        "1 skipped: repeated header (line 3)",
        "1 adjusted: dependency with no data, taken as empty",
    ),
    "buffer": (
        ("inflow.csv", INFLOW, {"gaps": "zero"}),
        "200 rows: 200 kept, 0 skipped. 3 adjustments.",
        "3 adjusted: gap filled with zero (lines 12, 13, 52)",
    ),
    "convex": (
        ("line.json", json.dumps(CONVEX), {}),
        "2 rows: 2 kept, 0 skipped. 3 adjustments.",
        "2 adjusted: no id, so named by its place in the list",
        "1 adjusted: repeated pin, counted once",
    ),
    "feedback": (
        ("sizes.csv", "id,size\na,2\nb,0\nc,3\nd,0\ne,4\nTotal,9\n", {}),
        "6 rows: 3 kept, 3 skipped.",
        "1 skipped: row of totals (line 7)",
        "2 skipped: size of 0 (lines 3, 5)",
    ),
}


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with serving_alone(tmp_path_factory.mktemp("served")) as address:
        yield Tab(address)


def texts(component):
    if isinstance(component, str):
        return [component]
    if isinstance(component, dict):
        return texts(component["props"]["children"])
    return [text for child in component or () for text in texts(child)]


def in_report(page):
    (part,) = re.findall(r'(?s)<div class="notices" id="notices">(.*?)\n</div>', page)
    return [html.unescape(text) for text in re.findall(r">([^<>\n]+)<", part)]


def holds(lines, account):
    return any(lines[at : at + len(account)] == account for at in range(len(lines)))


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_every_view_gives_the_same_counts(lab, tab, tmp_path, capsys):
    (name, content, options), *account = DAMAGED[lab.name]
    of_both = [f"A and B: {account[0]}", *account[1:]]
    (path := tmp_path / name).write_text(content)

    def command(*words):
        with pytest.raises(SystemExit) as ended:
            main([*map(str, words)])
        assert ended.value.code == 0
        return [
            line.strip().removeprefix("Note: ") for line in "".join(capsys.readouterr()).split("\n")
        ]

    report, saved = tmp_path / "report.html", tmp_path / "saved.toml"
    flags = [f"--{option}={value}" for option, value in options.items()]
    assert holds(command(lab.command, path, *flags, "--report", report, "--save", saved), account)
    assert holds(in_report(report.read_text("utf-8")), account)
    assert holds(command("compare", saved, "--with", "seed=1", "--report", report), of_both)
    assert holds(in_report(report.read_text("utf-8")), of_both)

    settings = {"source": tab.upload(name, content.encode(), lab.name)["source"], **options}
    task = tab.change(lab.name, **settings).finish()
    assert holds(texts(task.shown["shown-parts"]["data"]["input-notices"]["children"]), account)
    runs = [("lab", lab.name), *[("run", task.ticket["query"])] * 2]
    task = tab.begin("compare", *form_of(lab.name, settings), urlencode(runs)).finish()
    assert holds(texts(task.shown["warnings"]["children"]), of_both)


def test_json_still_counts_joined_rows_among_the_skipped(tmp_path, capsys):
    (path := tmp_path / "jobs.txt").write_text(SACCT)
    with pytest.raises(SystemExit):
        main(["inspect", str(path), "--json"])
    told = json.loads(capsys.readouterr().out)["input"]
    assert (told["rows"], told["jobs"], sum(told["skipped"].values())) == (6, 3, 3)
    assert told["joined"] == {"earlier attempt of a job": 1}
