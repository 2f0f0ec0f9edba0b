"""A file a page. Each has `register(app)`, which adds its address, callbacks and routes."""

MODULES = (
    "lab",
    "history",
    "compare",
    "library",
    "sweep",
    "tune",
    "plan",
    "papers",
    "learn",
    "moments",
    "host",
)
