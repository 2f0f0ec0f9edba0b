"""The workflow lab: a graph of tasks planned onto unequal processors.

dag = generate("imaging", tasks=40, seed=1)
problem = Problem(dag, Platform.of([1, 1.5, 2, 3], bandwidth=1e7))
LIST_SCHEDULERS["heft"](problem).makespan
"""
