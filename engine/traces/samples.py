"""The built-in job logs."""

from ..core.sources import Sample

SAMPLES = {
    "tour": Sample("Tour: a day on a small torus", "tour.swf", {"machine": "8x16", "fso": 3}),
    "teaching": Sample("Teaching: 12 jobs", "teaching.swf", {"machine": "4x4"}),
    "three-jobs": Sample(
        "Three jobs on a 5×5 mesh", "three-jobs.swf", {"machine": "5x5", "topology": "mesh"}
    ),
    "gaia-like": Sample(
        "Gaia-like: 1,024 nodes", "gaia-like.swf.gz", {"machine": "2x2x2x8x16", "first": 1000}
    ),
    "cube": Sample("Cube: 13,824 nodes", "cube.swf.gz", {"machine": "24x24x24"}),
    "blue-waters": Sample(
        "Blue Waters-like: I/O nodes",
        "blue-waters.swf.gz",
        {"machine": "blue-waters", "io_share": 0.5, "io_pinned": 0.2, "traffic": True},
    ),
    "fat-tree": Sample(
        "Fat-tree: the tour under 16 leaf switches",
        "tour.swf",
        {"machine": "8x4x4", "topology": "fat-tree"},
    ),
    "dragonfly": Sample(
        "Dragonfly: the tour in 8 groups", "tour.swf", {"machine": "4x4x8", "topology": "dragonfly"}
    ),
    "pod": Sample(
        "Pod: 64 cubes, with failing hosts",
        "pod.swf.gz",
        {"machine": "4096", "topology": "pod", "mtbf": "100d", "repair": "12h"},
    ),
    "busy-site": Sample("Busy site: a day under Slurm", "busy-site.txt.gz", {"machine": "416"}),
    "demo-site": Sample(
        "Demo site: Slurm, from its own files", "busy-site.txt.gz", {"site": "busy-site"}
    ),
}
