"""Doing work in other processes, where it holds up nothing else and can always be ended."""
