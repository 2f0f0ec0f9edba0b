"""A site as TOML."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schedscope.engine.core.errors import InputError
from schedscope.engine.sites.load import load_site
from schedscope.engine.sites.model import Nodes, Site
from schedscope.engine.sites.stored import to_toml
from support.site_files import read_site

LEAST = 'version = 1\n[[nodes]]\nnames = "n[1-4]"\ncpus = 32\nmemory = "128G"\n'


def read(text):
    return read_site({"site.toml": text.encode()})


def test_five_lines_are_a_site_and_are_written_back_as_they_were():
    site = read(LEAST)
    assert site == Site(nodes=[Nodes(names="n[1-4]", cpus=32, memory=131072)])
    assert to_toml(site).split() == LEAST.split()


def test_the_sample_reads_well_and_comes_back_the_same():
    text = to_toml(site := load_site("busy-site"))
    assert read(text) == site
    assert all(line in text for line in ('max_time = "8h"', 'memory = "125G"', "gpus = 4"))


lengths = st.one_of(st.integers(0, 10**5).map(lambda n: n * 60), st.floats(0, 1e10))
moments = st.one_of(
    lengths, st.floats(-1e6, 0), st.datetimes(timezones=st.sampled_from([None, UTC]))
)
amounts = st.dictionaries(
    st.sampled_from(["cpu", "mem", "gres/gpu:a100"]),
    st.one_of(st.floats(0, 1e15), st.integers(0, 9999).map(lambda n: n * 1024)),
)


@given(st.text(), st.integers(0, 10**12), lengths, moments, amounts)
def test_any_values_come_back_exactly(text, memory, length, moment, tres):
    site = Site(
        name=text,
        nodes=[{"names": "a", "cpus": 1, "memory": memory, "gpus": {text: 1}, "features": [text]}],
        partitions=[{"name": "p", "nodes": "", "max_time": length, "billing": tres}],
        priority={"half_life": length, "tres": tres, "max_tres": True},
        qos=[{"name": "q", "max_tres": tres}],
        outages=[{"nodes": "a", "start": moment, "reason": text}],
        usage_at=moment,
        notes={"assumed": [text] * 3},
    )
    assert read(to_toml(site)) == site


def test_a_site_may_be_larger_than_other_stored_files():
    users = [{"account": "a" * 100, "user": f"{n:0>150}"} for n in range(4000)]
    site = read(LEAST).but(associations=users)
    assert len(text := to_toml(site)) > 10**6
    assert read(text) == site


def test_moments_are_dates_or_lengths_from_the_first_submission():
    site = read(LEAST + '[[outages]]\nnodes = "n1"\nstart = "2h"\nend = 2025-03-03T12:00:00')
    assert (site.outages[0].start, site.outages[0].end) == (7200, datetime(2025, 3, 3, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LEAST.replace("cpus", "cpu"), r"\[\[nodes\]\] number 1: .* 'cpu'. Did you mean 'cpus'"),
        (LEAST.replace("cpus = 32", ""), r"\[\[nodes\]\] number 1: the key 'cpus' is missing"),
        (LEAST.replace("32", "0"), r"\[\[nodes\]\] number 1: cpus cannot be '0'"),
        (LEAST.replace("128G", "lots"), r"number 1, memory: 'lots' is not an amount of memory"),
        (LEAST.replace("[[nodes]]", "[nodes]"), r"Open each of them with \[\[nodes\]\]"),
        (LEAST + 'features = "ib"', "'features' is a list"),
        (LEAST + '[priority]\nhalf_life = "long"', r"\[priority\], half_life: 'long' is not"),
        (LEAST + "[prio]", "no key 'prio'. Did you mean 'priority'"),
        (LEAST + '[[qos]]\nname = "q"\ngrp_tres = { cores = 1 }', "grp_tres: .*resource 'cores'"),
        (LEAST + '[[partitions]]\nname = "p"\nnodes = "n9"', "Partition p lists the node 'n9'"),
        (LEAST + '[[outages]]\nnodes = "n1"\nstart = "noon"', "start cannot be 'noon'.* a date"),
        (LEAST + '[[outages]]\nnodes = "n1"\nstart = 9\nend = 1', "ends before it starts"),
        (LEAST.replace("version = 1", "version = 2"), "made by a newer SchedScope"),
        (LEAST.replace("version = 1", ""), "Add: version = 1"),
        ("version = 1\nname = 4\n" + LEAST[12:], "this site: name cannot be '4'"),
        ("version = 1\nusage_at = true\n" + LEAST[12:], "this site: usage_at cannot be"),
        ("version = 1", "the key 'nodes' is missing"),
    ],
)
def test_a_mistake_names_its_table_and_key(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
