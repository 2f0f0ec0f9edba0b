"""Plotly figures: pure functions of runs and results."""
