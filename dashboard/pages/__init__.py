"""A file a page. Each has `register(app)`, which adds its address, callbacks and routes."""

# In the order of the navigation bar.
MODULES = (
    "lab",
    "compare",
    "library",
    "sweep",
    "papers",
    "learn",
    "moments",
)
