"""Plans: named options, compared with a baseline on the same plausible workloads."""
