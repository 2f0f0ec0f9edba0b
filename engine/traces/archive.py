"""Downloading logs from the Parallel Workloads Archive into the library."""

import http.client
import os
import urllib.error
import urllib.request
from pathlib import Path
from typing import NamedTuple

from ..core import library
from ..core.errors import InputError, blaming, unknown
from ..core.home import scratch_folder
from ..core.progress import Progress
from ..core.units import size_in_bytes
from ..tables import read_content
from .options import Reading
from .readers.detect import read_trace

ARCHIVE = "https://www.cs.huji.ac.il/labs/parallel/workload"
CREDIT = "From the Parallel Workloads Archive (Feitelson et al.)."
TIMEOUT = 30.0  # seconds of silence
MAX_DOWNLOAD = 200 * 10**6


class Log(NamedTuple):
    title: str
    folder: str
    stem: str

    @property
    def address(self) -> str:
        """SCHEDSCOPE_ARCHIVE names a mirror with the same layout."""
        base = os.environ.get("SCHEDSCOPE_ARCHIVE") or ARCHIVE
        return f"{base.rstrip('/')}/{self.folder}/{self.stem}.swf.gz"


LOGS = {
    "gaia": Log("University of Luxembourg, Gaia, 2014", "l_unilu_gaia", "UniLu-Gaia-2014-2"),
    "kth": Log("KTH, IBM SP2, 1996", "l_kth_sp2", "KTH-SP2-1996-2.1-cln"),
    "ctc": Log("Cornell Theory Center, IBM SP2, 1996", "l_ctc_sp2", "CTC-SP2-1996-3.1-cln"),
    "sdsc-sp2": Log("San Diego, IBM SP2, 1998", "l_sdsc_sp2", "SDSC-SP2-1998-4.2-cln"),
    "sdsc-blue": Log("San Diego, Blue Horizon, 2000", "l_sdsc_blue", "SDSC-BLUE-2000-4.2-cln"),
    "nasa": Log("NASA Ames, iPSC/860, 1993", "l_nasa_ipsc", "NASA-iPSC-1993-3.1-cln"),
    "curie": Log("CEA, Curie, 2011", "l_cea_curie", "CEA-Curie-2011-2.1-cln"),
    "intrepid": Log("Argonne, Intrepid, 2009", "l_anl_int", "ANL-Intrepid-2009-1"),
    "hpc2n": Log("HPC2N, 2002", "l_hpc2n", "HPC2N-2002-2.2-cln"),
    "ricc": Log("RIKEN, RICC, 2010", "l_ricc", "RICC-2010-2"),
    "forhlr2": Log("KIT, ForHLR II, 2016", "l_kit_fh2", "KIT-FH2-2016-1"),
}


def find_log(name: str) -> Log:
    """By its short name, its file's name, or a part of that which fits no other."""
    wanted = name.lower().removesuffix(".gz").removesuffix(".swf")
    fitting = [log for log in LOGS.values() if f"-{wanted}-" in f"-{log.stem.lower()}-"]
    if wanted not in LOGS and len(fitting) != 1:
        raise unknown("archive log", name, LOGS)
    return LOGS.get(wanted) or fitting[0]


def fetched(log: Log) -> library.Entry | None:
    """The library's copy, whatever it is now called."""
    return next((entry for entry in library.entries("batch") if log.stem in entry.credit), None)


def fetch(name: str, progress: Progress | None = None, timeout: float = TIMEOUT) -> library.Entry:
    """Store the log under `name`, unless the library has it. Only a whole, valid log is stored."""
    log, progress = find_log(name), progress or Progress()
    if entry := fetched(log):
        return entry
    with scratch_folder() as folder:
        path = folder / f"{log.stem}.swf.gz"
        try:
            _download(log.address, path, progress, timeout)
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise InputError(
                f"Cannot download {log.address}: {_cause(error, timeout)}. Try again, or get that "
                "file on a machine that is online and open it here."
            ) from None
        with blaming(None, f"{log.address} did not send a job log. "):
            checking = Progress(lambda _, __: progress.report(1, "Checking"))
            trace = read_trace(read_content(path), Reading(), checking)
        credit = f"{log.stem}. {trace.credit} {CREDIT}".replace("  ", " ")
        return library.add(path, name, "batch", credit)


def _download(address: str, path: Path, progress: Progress, timeout: float) -> None:
    progress.report(0, "Connecting")
    request = urllib.request.Request(address, headers={"User-Agent": "SchedScope"})
    with urllib.request.urlopen(request, timeout=timeout) as response, path.open("wb") as file:
        total, received = int(response.headers.get("Content-Length") or 0), 0
        while chunk := response.read1(2**16):
            received += file.write(chunk)
            if max(received, total) > MAX_DOWNLOAD:
                raise OSError(f"it is larger than the limit of {size_in_bytes(MAX_DOWNLOAD)}")
            of = f" of {size_in_bytes(total)}" if total else ""
            progress.report(received / total if total else 0, f"{size_in_bytes(received)}{of}")
    if received < total:
        raise OSError(f"it broke off after {size_in_bytes(received)} of {size_in_bytes(total)}")


def _cause(error: Exception, timeout: float) -> str:
    if isinstance(error, urllib.error.HTTPError):
        error.close()
        return f"the server answered {error.code} {error.reason}"
    if isinstance(getattr(error, "reason", error), TimeoutError):
        return f"no answer for {timeout:g} s"
    if isinstance(error, urllib.error.URLError):
        reason = getattr(error.reason, "strerror", None) or error.reason
        return f"no connection ({reason}), so this machine may be offline"
    return str(error)
