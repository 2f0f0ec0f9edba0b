import json
from pathlib import Path

from schedscope.engine.sites.load import load_site

ROWS = [f"{at * 3600},{at * 3600 + 1800 * (at >= 20)},600,4,ann" for at in range(40)]
LOG = "\n".join(["When,start,runtime,cpus,user", *ROWS])


def test_it_writes_a_site_and_gives_the_verdict_that_a_run_on_it_gives(cli):
    Path("jobs.csv").write_text(LOG)
    reading = ("jobs.csv", "--columns", "submit=When")
    code, out, _ = cli("fit", *reading, "--until", "20h", "--out", "site.toml")
    assert code == 0 and "\nInferred\n  Nodes:" in out
    assert "For the jobs held out from the fit, simulated waits are shorter" in out
    assert load_site("site.toml").fitted.until == 20 * 3600
    _, out, err = cli("fit", *reading, "--until", "20h", "--json")
    assert json.loads(out)["site"]["totals"]["cpus"] == 4 and "not saved" in err
    ran = json.loads(cli("run", *reading, "--site", "site.toml", "--json")[1])
    assert json.loads(out)["trust"] == ran["trust"]


def test_it_neither_overwrites_its_log_nor_writes_real_names_under_pseudonyms(cli):
    Path("jobs.csv").write_text(LOG)
    code, _, err = cli("fit", "jobs.csv", "--out", "jobs.csv")
    assert code == 2 and "would be lost" in err
    Path("run.toml").write_text(
        'version = 1\nlab = "batch"\nsource = "jobs.csv"\npseudonyms = true'
    )
    code, _, err = cli("fit", "run.toml", "--out", "site.toml")
    assert code == 2 and "cannot have pseudonyms" in err
