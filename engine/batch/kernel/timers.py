"""What the clock waits for."""

Timers = list[tuple[float, int, int, int]]  # time, kind, subject, attempt: a heap

# Timers at one instant fire in this order. The first three belong to one attempt of a job.
ENDS, AIMED, EXPIRES, WAKES, RESTORES, MAINTAINS, BEGINS, FAILS, RETURNS, HOLDS, ADMITS = range(11)
SLEEPS = 11  # only if idle nodes power down
RESUBMITS, SUBMITS, ARRIVES = range(12, 15)  # only under a walltime cap, or feedback
