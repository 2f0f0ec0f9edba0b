"""Reading logs

The yardstick is `pandas.read_csv` on the same file.
"""

import random
import sys
import tempfile
from pathlib import Path

import pandas as pd
from yardstick import at_most, best_times, trace_path

from schedscope.engine.core.progress import Progress
from schedscope.engine.tables import read_content
from schedscope.engine.traces.options import Reading
from schedscope.engine.traces.readers.detect import read_trace
from schedscope.engine.traces.readers.slurm import SACCT_COMMAND

HEADER = SACCT_COMMAND.partition(" -o ")[2].split()[0].replace(",", "|")


def sacct_row(job: int, rng: random.Random, pipes: bool) -> str:
    """An invented job. With `pipes`, one in a hundred has one in its constraints or its command."""
    user, limit = rng.randrange(400), rng.choice([10, 30, 60, 240, 720, 1440, 2880])
    nodes, gpus = rng.choice([1, 1, 1, 1, 2, 4, 16]), rng.choice([0, 0, 0, 1, 4])
    cpus, runtime = nodes * rng.choice([1, 4, 16, 48]), rng.randrange(1, limit * 60)
    memory, host = f"{cpus * rng.choice([1000, 2000, 4000])}M", rng.randrange(1, 2000)
    submit = 1_740_000_000 + 20 * job + rng.randrange(20)
    start = submit + int(rng.expovariate(1 / 900))
    held = f"billing={cpus},cpu={cpus},{f'gres/gpu={gpus},' * bool(gpus)}mem={memory},node={nodes}"
    name, account, partition = f"run{job}", f"project{user % 60}", "gpu" if gpus else "cpu"
    features = rng.choices(["", "intel", "intel|amd"], [180, 19, pipes])[0]
    script = rng.choices(["job.sh", f"--wrap=zcat {job}.gz | sort"], [199, pipes])[0]
    after = f"--dependency=afterok:{job - 1} " * (rng.random() < 0.03)
    cells = (
        *(job, job, f"user{user}", f"lab{user % 90}", account, partition, "normal", submit),
        *(submit, start, start + runtime, runtime, limit, nodes, cpus, held, held),
        f"n{host:04}" if nodes == 1 else f"n[{host:04}-{host + nodes - 1:04}]",
        *(rng.choices(["COMPLETED", "FAILED"], [9, 1])[0], "", features),
        f"sbatch --job-name={name} --account={account} --partition={partition} --time={limit} "
        f"--nodes={nodes} --ntasks={cpus} {after}{script}",
        name,
    )
    return "|".join(map(str, cells))


def sacct(pipes: bool, rows: int = 500_000) -> bool:
    """pandas skips the rows with pipes, which SchedScope mends."""
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sacct.txt")
        lines = (sacct_row(job + 1, rng, pipes) for job in range(rows))
        path.write_text("\n".join([HEADER, *lines, ""]))
        bare, ours = best_times(
            lambda: pd.read_csv(path, sep="|", on_bad_lines="skip"),
            lambda: read_trace(read_content(path), Reading(), Progress()),
            rounds=3,
        )
    what = f"{rows:,} rows of sacct" + ", 1% with stray pipes" * pipes
    return at_most(what, ours / bare, 4, "x", f"{ours:.1f} s")


def swf() -> bool:
    path = Path(trace_path("SDSC-BLUE"))
    bare, ours = best_times(
        lambda: pd.read_csv(path, sep=r"\s+", comment=";", header=None),
        lambda: read_trace(read_content(path), Reading(), Progress()),
        rounds=5,
    )
    return at_most("SDSC-BLUE, gzipped", ours / bare, 3, "x", f"{ours:.2f} s")


def main() -> bool:
    return all([sacct(pipes=False), sacct(pipes=True), swf()])


if __name__ == "__main__":
    sys.exit(not main())
