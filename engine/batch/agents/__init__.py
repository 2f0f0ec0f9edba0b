"""Agents that choose a job at a time: in a training episode, or as a policy."""
