"""The built-in instances."""

from ..core.sources import Sample

RANDOM = "random"

SAMPLES = {
    "classroom": Sample("Classroom line", "classroom.json", {"algorithm": "lp"}),
    "small-ring": Sample("Small ring", "small-ring.json"),
    "two-partition": Sample("Reduction from 2-Partition", "two-partition.json"),
    "counted-io": Sample("Counted and pinned I/O", "counted-io.json"),
    RANDOM: Sample("Random instance"),
}
