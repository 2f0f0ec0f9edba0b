from collections import Counter

import networkx as nx
from playwright.sync_api import expect

from schedscope.engine import sharing
from schedscope.engine.batch.topology.network import Torus
from schedscope.engine.core.run import Kind
from schedscope.engine.labs import execute
from support.browser import downloaded, go_to, open_replay, picture

QUERY = {"source": "tour", "machine": "4x4x8", "fso": "6"}
SHOWN = """() => {
  const { links, nodes, logical } = schedscope.player.lanes[0].scene;
  return { style: links.style, ends: links.ends, dots: [...nodes.terminals], grid: logical?.grid };
}"""


def shown(page):
    picture(page)
    return page.evaluate(SHOWN)


def test_many_links_become_terminals_and_a_job_s_stand_beside_its_grid(page, server, tmp_path):
    run = execute(scenario := sharing.from_query("batch", QUERY))
    step = run.step_at(run.series["time"].iat[run.series["fso_links"].argmax()])
    work = run.live(step).query(f"kind in ({Kind.WORK:d}, {Kind.SETUP:d})")
    links = run.tables["links"][run.tables["links"]["job"].isin(work["job"])]
    open_replay(page, f"{server}/?{sharing.to_query(scenario)}")
    go_to(page, step)
    seen, in_use = shown(page), Counter(links[["a", "b"]].to_numpy().ravel().tolist())
    assert seen["style"] == "terminals"
    assert dict(seen["dots"]) == {node: used / 6 for node, used in in_use.items()}

    job = links["job"].mode()[0]
    own = links.loc[links["job"] == job, ["a", "b"]].to_numpy()
    go_to(page, step, job)
    seen = shown(page)
    assert (seen["style"], seen["ends"]) == ("bundles", own.ravel().tolist())
    nodes, names, kinds = seen["grid"]["nodes"], seen["grid"]["names"], ([], [])
    for link in seen["grid"]["links"]:
        kinds[link["optical"]].append(frozenset((nodes[link["from"]], nodes[link["to"]])))
    assert set(kinds[True]) == set(map(frozenset, own.tolist()))
    torus = Torus((4, 4, 8)).graph(128)
    assert all(torus.has_edge(*link) for link in kinds[False])
    wired = nx.Graph(map(tuple, kinds[False]))
    wired.add_nodes_from(set(nodes) - {-1})
    assert len(wired) == run.jobs["size"].iat[job]
    letters = [
        {names[nodes.index(node)] for node in piece} for piece in nx.connected_components(wired)
    ]
    assert sorted(name for piece in letters for name in piece) == sorted(set(names) - {""})

    page.select_option("[name=optical]", "arcs")
    page.click("#open-share")
    page.evaluate("navigator.clipboard.writeText = async (text) => (window.copied = text)")
    page.click("#copy-link")
    assert "optical=arcs" in page.evaluate("copied")
    open_replay(page, downloaded(page, "#download-report", tmp_path).as_uri())
    expect(page.locator(".key.optical.arcs")).to_contain_text(f"has {len(own)} of")
    assert shown(page) == seen | {"style": "arcs"}
