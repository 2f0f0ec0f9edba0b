"""Synthetic samples. README.md gives the command that makes each."""
