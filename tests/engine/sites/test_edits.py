"""What an edited site says of itself, and how far a run on it is trusted."""

import pytest

import schedscope as ss
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from schedscope.engine.sites.edits import as_edited
from schedscope.engine.sites.load import load_site, store_site
from schedscope.engine.sites.stored import from_toml, to_toml
from schedscope.engine.studies.configuration import configuration

NODES = "NodeName=cpu[09-12] CPUs=32 Sockets=2 CoresPerSocket=16 RealMemory=128000"
GROWN = f"This site was edited from busy-site: {NODES}; PartitionName=cpu Nodes=cpu[01-12]."


def edited(source="busy-site", old="cpu[01-08]", new="cpu[01-12]", **how):
    text = to_toml(load_site(source)).replace(old, new)
    return store_site(as_edited(from_toml(text), source, **how), "more").reference


def trust_on(site, **options):
    return ss.simulate("busy-site", site=site, **options).trust


def test_each_edit_is_noted_in_place_of_what_was_read():
    first = load_site(source := edited())
    assert first.notes.understood == (GROWN,)
    second = as_edited(first.but(outages=()), source)
    assert second.notes.understood == (GROWN, "This site was edited from more: its outages.")
    assert second.notes.edited_from == "busy-site"


def test_a_save_that_changes_nothing_keeps_the_notes():
    assert load_site(edited(new="cpu[01-08]")) == load_site("busy-site")


def test_a_run_assumes_the_edit_even_under_pseudonyms():
    plain = BatchScenario(source="busy-site", site=edited(), first=20)
    assert GROWN in LAB.assumptions(execute(plain))
    hidden = execute(plain.replace(pseudonyms=True))
    assert "This site was edited. Pseudonyms hide how." in LAB.assumptions(hidden)
    assert hidden.facts["trust"]["verdict"] == "what-if"
    assert hidden.facts["added_nodes"] == [8, 9, 10, 11]


def test_an_edit_is_a_what_if_and_its_original_is_judged():
    trust, real = trust_on(site := edited()), trust_on("busy-site")
    assert (trust.verdict, trust.changes, trust.baseline) == ("what-if", ("site",), real)
    assert real.verdict == "close" and "save it as a correction" in str(trust)
    assert trust_on(site, weight_age=7).baseline == real
    assert NODES in configuration(BatchScenario(source="busy-site", site=site))


def test_a_correction_is_judged_itself_and_so_is_an_edit_that_was_undone():
    assert trust_on(site := edited(correction=True)).verdict == "too short"
    assert trust_on(edited(site, "cpu[01-12]", "cpu[01-13]")).baseline.verdict == "too short"
    assert trust_on(edited(edited(), "cpu[01-12]", "cpu[01-08]")).verdict == "close"


def test_a_what_if_whose_original_is_elsewhere_claims_nothing(tmp_path):
    text = to_toml(load_site(edited()))
    (file := tmp_path / "site.toml").write_text(text.replace('"busy-site"', f'"a@{"0" * 16}"'))
    trust = trust_on(str(file))
    assert (trust.verdict, trust.baseline) == ("what-if", None)
    swept = ss.sweep("busy-site", site=str(file), first=30, vary={"weight_age": [0, 1]}, workers=1)
    assert any("is a what-if (changed: site)" in line for line in swept.findings())

    file.write_text(text.replace('"busy-site"', '"sites/mine"'))
    with pytest.raises(InputError, match="edited_from names no sample"):
        load_site(str(file))


@pytest.mark.parametrize(("shares", "changes"), [(60, ()), (61, ("limits",))])
def test_setting_what_the_site_has_already_is_no_what_if(shares, changes):
    age = load_site("busy-site").priority.age
    trust = trust_on("busy-site", limits=f"account/physics.shares={shares}", weight_age=age)
    assert (trust.changes, trust.verdict) == (changes, "what-if" if changes else "close")
