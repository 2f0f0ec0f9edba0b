"""The convex lab: jobs that each hold one interval of a line or ring, with their I/O nodes.

instance = Instance("CCICCCIC", False, (Job("a", 5, 3, (2,)), Job("b", 2, 2, 1)))
windows = eligible(instance)
approximate(instance, windows, relax(instance, windows)).plan.makespan
"""
