"""Where a job can run: on a flat machine, in a box, or scattered."""
