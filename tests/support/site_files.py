"""A site's files, as typed in a test and as the sample has them."""

import io
import textwrap
import zipfile

from schedscope.engine.sites.load import load_site, take_in
from support import ROOT

SAMPLE = ROOT / "sample_traces" / "busy-site"
NODES = "NodeName=n[1-4] CPUs=8 RealMemory=16000\n"
CONF = NODES + "PartitionName=p Nodes=n[1-4] Default=YES\n"


def read_site(files):
    """Files by name, as an upload brings them."""
    return load_site(take_in(files)[0].reference)


def sample(*names):
    return {
        path.name: path.read_bytes() for path in SAMPLE.iterdir() if path.name in names or not names
    }


def encoded(files):
    return {name: textwrap.dedent(text).encode() for name, text in files.items()}


def site_of(conf=CONF, **others):
    """From the text of slurm.conf, and of outputs under names that say nothing."""
    return read_site(encoded({"slurm.conf": conf, **others} if conf else others))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def model(site, *without):
    """What the scheduler sees of it."""
    return site.model_dump(exclude={"notes", *without})


def says(lines, *words):
    return any(all(word in line for word in words) for line in lines)
