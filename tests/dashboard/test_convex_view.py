import pytest

import schedscope as ss
from schedscope.dashboard.app import create_app


@pytest.mark.parametrize("algorithm", ["greedy", "exact"])
def test_the_figures_show_each_algorithms_makespan_and_each_nodes_load(algorithm):
    run = ss.simulate("classroom", algorithm=algorithm)
    figures = run.figures()
    (bars,) = figures["algorithms"].data
    ends = {
        name: run.vary(algorithm=name).metrics["makespan"] for name in {algorithm, "lp", "greedy"}
    }
    assert dict(zip(bars.y, bars.x, strict=True)) == ends
    assert ("phases" in figures) == (algorithm == "exact")
    compute, io, _ = figures["loads"].data
    assert list(io.x) == [2, 6, 9, 12]
    assert compute.y.sum() + io.y.sum() == run.jobs["held"] @ run.jobs["time"]


def test_an_edited_instance_downloads_as_a_file_that_gives_the_same_run(tmp_path):
    client, edits = create_app().server.test_client(), "@3:io;a:io=2;b:drop"
    query = {"scenario": f"source=small-ring&edits={edits}"}
    answer = client.get("/api/convex/instance.json", query_string=query)
    (path := tmp_path / "instance.json").write_bytes(answer.data)
    jobs = ss.simulate(path, lab="convex").jobs
    assert jobs.equals(ss.simulate("small-ring", edits=edits).jobs)
    assert jobs[["io", "pins"]].head(2).to_numpy().tolist() == [[2, ""], [1, "10"]]

    def refusal(source, edits):
        asked = {"scenario": f"source={source}", "edits": edits}
        return client.get("/api/convex/try-edits", query_string=asked).json["error"]

    assert refusal("small-ring", edits) is None
    assert "can never run" in refusal("small-ring", "a:compute=9")
    assert "only samples and files in the library" in refusal(path, "")
