import socket
import tempfile

import pytest

from schedscope.engine.core import library
from schedscope.engine.core.errors import Cancelled, InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.traces.archive import LOGS, fetch, find_log
from schedscope.engine.traces.load import load_trace
from schedscope.engine.traces.options import TraceOptions
from support.logs import EXPECTED, as_read
from support.mirror import mirror


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with mirror(monkeypatch) as running:
        yield running


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_log_is_downloaded_once_credited_and_opened_by_name(server):
    fractions = []
    entry = fetch("gaia", Progress(lambda fraction, _: fractions.append(fraction)))
    assert "Test Lab: log provided by The Operators" in entry.credit
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert as_read(load_trace(TraceOptions(source="gaia"))) == EXPECTED
    library.rename(entry.digest, "mine")
    assert fetch("UniLu-Gaia-2014-2.swf.gz").name == "mine"
    assert server.requests == ["/l_unilu_gaia/UniLu-Gaia-2014-2.swf.gz"]


@pytest.mark.parametrize(
    ("name", "cause"),
    {"kth": "broke off", "ctc": "HTML page", "nasa": "no answer for 0.3 s", "ricc": "404"}.items(),
)
def test_a_failed_download_gives_the_address_and_leaves_nothing(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        fetch(name, timeout=0.3 if name == "nasa" else 20)
    assert LOGS[name].address in str(refusal.value)
    assert not files(tmp_path)


def test_offline(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SCHEDSCOPE_ARCHIVE", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(InputError, match=r"Gaia-2014-2\.swf\.gz: no connection.*offline"):
            fetch("gaia")


def test_a_cancelled_download_leaves_nothing(tmp_path):
    progress = Progress()
    progress.listener = lambda fraction, _: setattr(progress, "cancelled", fraction > 0)
    with pytest.raises(Cancelled):
        fetch("gaia", progress)
    assert not files(tmp_path)


def test_names():
    assert find_log("KTH-SP2") == LOGS["kth"]
    with pytest.raises(InputError, match="Choose from: gaia"):
        find_log("sp2")
