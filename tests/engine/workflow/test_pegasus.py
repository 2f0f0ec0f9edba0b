import json

import pytest
import yaml

import schedscope as ss
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.tables import Content, documents, parse_yaml
from schedscope.engine.workers.admission import admit
from support.workflow_files import PEGASUS, SAME, edges_of


def dax(jobs, stated=()):
    """`jobs` gives each job's uses, as in "input:f output:g". Every file has 10 bytes."""
    text = '<adag version="3.6">'
    for id, uses in jobs.items():
        text += f'<job id="{id}" runtime="100">'
        for link, file in (use.split(":") for use in uses.split()):
            text += f'<uses name="{file}" link="{link}" size="10"/>'
        text += "</job>"
    edges = "".join(f'<child ref="{b}"><parent ref="{a}"/></child>' for a, b in stated)
    return f"{text}{edges}</adag>"


def version5(jobs, stated=()):
    def job(id, uses):
        pairs = (use.split(":") for use in uses.split())
        uses = [{"lfn": file, "type": link, "size": 10} for link, file in pairs]
        return {"id": id, "uses": uses, "profiles": {"pegasus": {"runtime": 100}}}

    edges = [{"id": a, "children": [b]} for a, b in stated]
    listed = [job(*each) for each in jobs.items()]
    return yaml.safe_dump({"pegasus": "5.0", "jobs": listed, "jobDependencies": edges})


CHAIN = {"d": "input:h", "a": "input:e output:f", "b": "input:f output:g", "c": "input:g output:h"}


@pytest.mark.parametrize("write", [dax, version5])
@pytest.mark.parametrize(
    ("jobs", "stated", "edges"),
    [
        (CHAIN, [], {"ab": 10, "bc": 10, "cd": 10}),
        (CHAIN, ["bc", "ad"], {"ab": 10, "bc": 10, "cd": 10, "ad": 0}),
        ({"a": "inout:f", "b": "inout:f", "c": "input:f"}, [], {"ab": 10, "bc": 10}),
        ({"a": "checkpoint:f", "b": "checkpoint:f"}, [], {}),
        # WorkflowSim's samples give one name to the files of many jobs.
        ({"a": "output:f", "b": "output:f", "c": "input:f"}, ["ac"], {"ac": 10}),
        ({"a": "output:f", "b": "output:f", "c": "input:f"}, [], {"bc": 10}),
    ],
)
def test_files_imply_edges(read, write, jobs, stated, edges):
    dag, intake = read(write(jobs, stated))
    assert edges_of(dag) == {tuple(pair): data for pair, data in edges.items()}
    assert intake.adjusted.get("dependency that only a file implies", 0) == len(edges) - len(stated)


def test_a_chain_of_files_runs_in_turn(tmp_path):
    (tmp_path / "chain.xml").write_text(dax(CHAIN))
    run = ss.simulate(str(tmp_path / "chain.xml"), lab="workflow", speeds="1,1,1,1")
    assert run.metrics["makespan"] == 400


def test_a_cycle_of_files_is_refused_unless_stated_edges_settle_it(read):
    jobs = {"a": "input:f output:g", "b": "input:g output:f"}
    with pytest.raises(InputError, match="cycle"):
        read(dax(jobs))
    dag, intake = read(dax(jobs, ["ab"]))
    assert edges_of(dag) == {("a", "b"): 10}
    assert "'b' -> 'a'" in intake.notices[0]


def test_workflowsims_negative_numbers_are_read_with_a_notice(read):
    text = dax({"a": "output:f", "b": "input:f"}, ["ab"]).replace("3.6", "2.1")
    dag, intake = read(text.replace('"10"', '"-4100"').replace('"100"', '"-1.03"', 1))
    assert (dag.cost.tolist(), dag.data.tolist()) == ([0, 100], [4100])
    assert [notice.split()[0] for notice in intake.notices] == ["Negative", "Negative"]


def test_an_executable_gives_its_runtime_by_namespace_name_and_version(read):
    def profile(seconds, namespace="pegasus"):
        return f'<profile namespace="{namespace}" key="runtime">{seconds}</profile>'

    text = f"""<adag><executable name="s">{profile(1)}</executable>
    <executable name="s" namespace="n">{profile(2)}{profile(50, "env")}</executable>
    <executable name="s" namespace="n" version="2.0"><pfn url="u">{profile(3)}</pfn></executable>
    <job id="a" name="s" version="1.0"/><job id="b" name="s" namespace="n"/>
    <job id="c" name="s" namespace="n" version="2.0"/><job id="d" name="s">{profile(4)}</job>
    </adag>"""
    dag, intake = read(text)
    assert dag.cost.tolist() == [1, 2, 3, 4]
    assert "the job's was used" in intake.notices[0]
    with pytest.raises(InputError, match="job 'c' has no runtime"):
        read(text.replace('"2.0"', '"3.0"', 1))


def test_a_dax_may_give_sizes_as_metadata_and_files_as_streams(read):
    dag, _ = read("""<adag><file name="g"><metadata key="size">20</metadata></file>
    <job id="a" runtime="1"><stdout name="g" link="output"/>
      <uses name="f" link="output"><metadata key="size">300</metadata></uses></job>
    <job id="b" runtime="1"><stdin name="f"/><uses name="g" link="input"/></job></adag>""")
    assert edges_of(dag) == {("a", "b"): 320}


@pytest.mark.parametrize(
    "text",
    [
        *(dax(CHAIN).replace("job", tag) for tag in ("dax", "dag")),
        *(
            version5(CHAIN).replace("- id:", f"- type: {kind}\n  id:")
            for kind in ("pegasusWorkflow", "condorWorkflow")
        ),
    ],
)
def test_a_sub_workflow_is_one_task_if_it_has_a_runtime(read, text):
    dag, intake = read(text)
    assert dag.heights.tolist() == [4, 1, 2, 3]
    assert "sub-workflow is planned as one task" in intake.notices[0]
    with pytest.raises(InputError, match="'d' runs a sub-workflow"):
        read(text.replace("runtime", "cores"))


def test_ids_stay_as_they_are_written(read):
    ids = ["no", "off", "1e3", "1000", "010", "8", "1:30", "90", "1.10", "1.1", "2024-03-04"]
    jobs = "".join(f"- {{id: {id}, runtime: 010}}\n" for id in ids)
    dag, _ = read(f"pegasus: 5.0\njobs:\n{jobs}jobDependencies:\n- {{id: no, children: ['010']}}")
    assert (list(dag.ids), set(dag.cost), edges_of(dag)) == (ids, {10}, {("no", "010"): 0})


def parsed(text):
    return parse_yaml(Content("input", "text", text))


@pytest.mark.parametrize("in_c", [True, False])
def test_aliases_and_merges_mean_what_they_do_to_pyyaml(monkeypatch, in_c):
    if not in_c:
        monkeypatch.delattr(yaml, "CSafeLoader", raising=False)
    text = "---\na: &a {x: p, y: q}\nb: &b {y: r, z: &s s}\nc: {x: t, <<: [*a, *b]}\nd: [*s, ~, '']"
    assert parsed(text) == yaml.safe_load(text)


def doubling(item):
    return "a0: &a0 {k: v}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {item.replace('*', f'*a{n}')}\n" for n in range(50)
    )


REFUSED = {
    "aliases": (doubling("[*, *]"), "aliases .* expand"),
    "merges": (doubling("{<<: [*, *]}"), "aliases .* expand"),
    "long text, repeated": (f"a: &a {'x' * 10**5}\nb: [{'*a,' * 100}]", "aliases .* expand"),
    "deep through aliases": (doubling("[[*]]"), "nested deeper"),
    "deep brackets": ("a: " + "[" * 10**6, "nested deeper|nesting depth"),
    "deep dashes": ("a:\n" + "- " * 10**5, "nested deeper"),
    "inside itself": ("a: &a [*a]", r"\*a has no complete anchor"),
    "repeated key": ("jobs: []\njobs: []", "key 'jobs' twice"),
    "list as a key": ("[a]: b", "key is not text"),
    "merged text": ("<<: a", "not a mapping"),
    "tab": ("jobs:\n\t- id: a", "not valid YAML at line 3"),
    "huge number": (f"jobs: [{{id: a, runtime: {'9' * 10**5}}}]", "cost of task 'a' is '999"),
    "base sixty": ("jobs: [{id: a, runtime: 1:30}]", "cost of task 'a' is '1:30'"),
    "python tag": ("jobs: [{id: a, runtime: !!python/object/apply:int [x]}]", "task 'a' is 'x'"),
    "catalog": ("transformations: []", "not a catalog"),
    "two workflows": ("jobs: []\n---\npegasus: 5.0\njobs: []", "one workflow"),
    "unknown child": (
        "jobs: [{id: a, runtime: 1}]\njobDependencies: [{id: a, children: [b]}]",
        "unknown child, 'b'",
    ),
    "misspelt children": ("jobs: []\njobDependencies: [{id: a, childs: [b]}]", "no 'children'"),
    "misspelt dependencies": (
        "jobs: [{id: a, runtime: 1}, {id: b, runtime: 1}]\ndeps: [{id: a, children: [b]}]",
        "'deps' seems to hold dependencies",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_yaml_is_refused_with_its_cause(read, case):
    text, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        read(f"pegasus: 5.0\n{text}")


def test_yaml_has_a_size_limit(read, monkeypatch):
    monkeypatch.setattr(documents, "MAX_YAML", len(PEGASUS) - 1)
    with pytest.raises(InputError, match="YAML's limit"):
        read(PEGASUS)


@pytest.mark.parametrize("lab", ["batch", "buffer", "convex", "feedback"])
def test_other_labs_point_to_the_workflow_lab(tmp_path, lab):
    wfformat = json.dumps({"schemaVersion": "1.5"} | json.loads(SAME["wfformat"]))
    forms = ("pegasus", "pegasus, keys sorted", "pegasus json", "dax", "adjacency", "graphml")
    for number, text in enumerate([wfformat, *(SAME[form] for form in forms)]):
        path = tmp_path / f"upload{number}"
        path.write_text(text)
        with pytest.raises(InputError, match="Open it on the Workflow page"):
            admit(path, "upload", lab, Progress())
        assert admit(path, "upload", "workflow", Progress())[1]
