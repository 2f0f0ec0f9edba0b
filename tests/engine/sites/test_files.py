"""Which files make a site, however they arrive."""

import gzip

import pytest

from schedscope.engine.core import library
from schedscope.engine.core.errors import InputError
from schedscope.engine.sites.load import SITES, load_site, store_site, take_in
from support import ROOT, shared
from support.site_files import CONF, NODES, encoded, model, read_site, sample, written, zipped

LOG = gzip.decompress((ROOT / "sample_traces" / "busy-site.txt.gz").read_bytes())
CLUTTER = {
    "sacct.txt": LOG,
    "slurmdbd.conf": b"DbdHost=head\nStoragePass=secret\n",
    "picture.png": bytes(range(256)) * 9,
    "empty": b"",
    "slurm.conf.bak": CONF.encode(),
    "site.toml": b'version = 1\n[[nodes]]\nnames = "x"\ncpus = 1\n',
    "later/scontrol-nodes.txt": b"NodeName=cpu01 CPUTot=2 State=DOWN",
    "later/more.txt": b"ReservationName=r StartTime=1740988800 EndTime=1740998800 Nodes=cpu01",
}


def test_a_folder_a_zip_and_loose_files_are_one_site_with_one_digest(tmp_path):
    files = sample() | CLUTTER
    folder = written(tmp_path / "folder", files)
    wrapped = zipped({f"export/{name}": content for name, content in files.items()})
    archive = written(tmp_path, {"a.zip": wrapped}) / "a.zip"
    entry, ignored = take_in(files)
    for source in (str(folder), str(archive), entry.reference, "demo"):
        assert load_site(source) == load_site("busy-site")
        assert SITES.locate(source).digest == SITES.locate("busy-site").digest
    assert ignored == sorted(CLUTTER)
    assert b"secret" not in entry.path.read_bytes()


def test_a_recording_gives_the_sample_and_no_snapshot_is_read():
    files = SITES.files(str(shared("slurm/busy-site-1")))
    assert files.data.keys() == {*sample(), "sinfo.txt"}


def test_a_change_to_a_file_is_noticed(tmp_path):
    folder = str(written(tmp_path, {"slurm.conf": CONF}))
    before = SITES.locate(folder).digest, load_site(folder).cpus
    written(tmp_path, {"slurm.conf": CONF.replace("CPUs=8", "CPUs=16")})
    assert SITES.locate(folder).digest != before[0]
    assert (before[1], load_site(folder).cpus) == (32, 64)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["windows", "utf-16", "gzip"],
)
def test_files_are_known_by_their_content_however_they_were_saved(saved):
    texts = [content.decode() for _, content in sorted(sample().items())]
    site = read_site({f"{number}.txt": saved(text) for number, text in enumerate(texts)})
    assert model(site) == model(load_site("busy-site"))


INCLUDING = {
    "slurm.conf": "ClusterName=Alpha\nInclude /etc/slurm/conf.d/*.conf\ninclude %c-parts.txt\n",
    "conf.d/1.conf": NODES,
    "conf.d/2.conf": "",
    "alpha-parts.txt": "PartitionName=p Nodes=ALL",
    "unused.txt": "PartitionName=unused Nodes=ALL",
    "gres.conf": "Name=gpu File=/dev/nvidia0",
}


def test_includes_are_found_in_a_folder_beside_a_file_and_among_loose_files(tmp_path):
    folder = written(tmp_path / "etc", INCLUDING)
    loose = {name.rpartition("/")[2]: text for name, text in INCLUDING.items()}
    stored = SITES.shared(str(folder / "slurm.conf"))
    sites = [load_site(str(source)) for source in (tmp_path, folder / "slurm.conf", stored)]
    for site in (*sites, read_site(encoded(loose))):
        assert [(each.name, each.nodes) for each in site.partitions] == [("p", "n[1-4]")]


@pytest.mark.parametrize(
    ("include", "message"),
    [
        ("../secret.conf", r"'slurm.conf', line 3: .*'../secret.conf' is outside"),
        ("{outside}", r"'slurm.conf', line 3: .*secret.conf' is outside"),
        ("gone.conf", r"'slurm.conf', line 3: .*'gone.conf' is not among"),
        ("/etc/slurm/gone.conf", "beside 'slurm.conf', then add all the files together"),
        ("a.conf", r"'b.conf', line 1: .* loop \(slurm.conf > a.conf > b.conf > a.conf\)"),
    ],
)
def test_an_include_may_not_leave_or_loop(tmp_path, include, message):
    outside = written(tmp_path, {"secret.conf": "NodeName=secret"}) / "secret.conf"
    conf = f"{CONF}Include {include.format(outside=outside)}"
    files = {"slurm.conf": conf, "a.conf": "Include b.conf", "b.conf": "Include a.conf"}
    folder = written(tmp_path / "site", files)
    for read in (lambda: load_site(str(folder)), lambda: read_site(encoded(files))):
        with pytest.raises(InputError, match=message):
            read()


def test_includes_that_multiply_are_refused():
    files = {f"{n}.conf": f"Include {n + 1}.conf\n" * 10 for n in range(9)} | {"9.conf": ""}
    with pytest.raises(InputError, match="limit is 1,000 included files"):
        read_site(encoded(files | {"slurm.conf": CONF + "Include 0.conf"}))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"sacct.txt": LOG}, "Nothing in 'sacct.txt' describes a site"),
        ({"slurm.conf": b""}, "'slurm.conf' is empty"),
        (sample("sacctmgr-qos.txt"), "define no nodes"),
        ({"a/slurm.conf": CONF.encode(), "b/slurm.conf": CONF.encode()}, r"several sites \(a, b\)"),
        ({"a.zip": zipped(sample())[:900]}, "'a.zip' is a zip file that is damaged"),
        ({"a.zip": zipped({"slurm.conf": CONF + "\n" * 10**7})}, "decompression bomb"),
        ({"slurm.conf.gz": gzip.compress(CONF.encode() + b"\n" * 10**7)}, "decompression bomb"),
    ],
    ids=["log", "empty", "no nodes", "two sites", "cut", "zip bomb", "gzip bomb"],
)
def test_what_is_no_site_is_refused_and_not_stored(files, message):
    with pytest.raises(InputError, match=message):
        take_in(files)
    assert library.entries(library.SITE) == []


def test_an_edited_site_is_stored_apart_from_the_job_logs():
    site = load_site("busy-site").but(name="bigger")
    entry = store_site(site)
    assert (entry.name, load_site(entry.reference)) == ("bigger", site)
    assert (library.entries(), library.entries(library.SITE)) == ([], [entry])
    assert '"version": 1' in entry.path.with_suffix(".json").read_text()
