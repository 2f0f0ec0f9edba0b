from urllib.parse import parse_qsl

import pytest

from schedscope.engine import sharing
from schedscope.engine.core import library
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import all_labs, execute
from support import ROOT

TEACHING = ROOT / "sample_traces" / "teaching.swf"
OPENINGS = [(lab.name, name) for lab in all_labs() for name in lab.samples]


def from_link(query, lab="batch"):
    return sharing.from_query(lab, dict(parse_qsl(query)))


@pytest.mark.parametrize(("lab", "sample"), OPENINGS)
def test_every_sample_survives_a_link_and_a_file(lab, sample):
    preset = next(each for each in all_labs() if each.name == lab).samples[sample].preset
    scenario = sharing.open_scenario(sample, lab, {**preset, "seed": 7})
    assert from_link(sharing.to_query(scenario), lab) == scenario
    assert sharing.from_toml(sharing.to_toml(scenario).encode()) == scenario


def test_format_1_as_it_was_released():
    expected = sharing.open_scenario(
        "teaching", None, {"machine": "4x4", "load": 1.1, "fso": 2, "branch": "60.5:policy=fcfs"}
    )
    link = "v=1&source=teaching&load=1.1&machine=4x4&fso=2&branch=60.5:policy%3Dfcfs"
    file = b"""version = 1
lab = "batch"
source = "teaching"
load = 1.1
machine = "4x4"
fso = 2
branch = "60.5:policy=fcfs"
"""
    assert from_link(link) == sharing.from_toml(file) == expected
    assert (sharing.to_query(expected), sharing.to_toml(expected)) == (link, file.decode())
    assert sharing.from_toml(b"\xef\xbb\xbf" + file.replace(b"\n", b"\r\n")) == expected


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("v=2&source=teaching&new=1", "newer SchedScope"),
        ("v=x&source=teaching", "damaged"),
        ("source=teaching&fso=many", "FSO terminals cannot be 'many'"),
        ("source=teaching&plugin=os", "no batch option 'plugin'"),
        ("source=teaching&policy=os.system", "no policy"),
    ],
)
def test_a_malformed_link(query, cause):
    with pytest.raises(InputError, match=cause):
        from_link(query)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'version = 2\nsource = "teaching"', "newer SchedScope"),
        (b'source = "teaching"', "no format version"),
        (b"version = 1\nsource = teaching", "not valid TOML.*line 2"),
        (b'version = 1\nlab = "x"', "no lab 'x'"),
        (b"version = 1", "Input is missing"),
        (b"\xff\xfe\x00", "not UTF-8"),
        (b"version = 1\nx = " + b"[" * 5000, "nested deeper"),
    ],
    ids=range(7),
)
def test_a_malformed_file(content, cause):
    with pytest.raises(InputError, match=cause):
        sharing.from_toml(content)


def test_neither_a_link_nor_an_uploaded_scenario_can_name_a_path():
    with pytest.raises(InputError, match=r"needs the file 'teaching\.swf'"):
        sharing.from_query("batch", {"source": str(TEACHING)})
    with pytest.raises(InputError, match=r"needs the file 'teaching\.swf'"):
        sharing.from_toml(f"version = 1\nsource = '{TEACHING}'".encode())


def test_a_link_follows_a_file_s_content_and_says_what_is_missing():
    link = sharing.to_query(sharing.shareable(sharing.open_scenario(TEACHING, None, {})))
    (entry,) = library.entries()
    library.rename(entry.digest, "another name")
    assert execute(from_link(link)).metrics["jobs"] == 12
    library.delete(entry.digest)
    with pytest.raises(InputError, match=rf"needs the file 'teaching\.swf'.*{entry.digest}"):
        execute(from_link(link))


def test_a_sample_names_its_lab():
    assert sharing.open_scenario("ska-low", None, {}).lab == "buffer"
