"""Doing work in other processes, where it holds up nothing else and can always be ended.

The workers stay warm, because Dash's background callbacks start a process each time, which is too
slow for a slider. The pool is our own, on loky's processes: executors such as loky's and Pebble's
cannot pause a task or carry its progress, and cancel it only by ending a worker that has its log
parsed.
"""
