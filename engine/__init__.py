"""Simulation. Nothing here imports Dash, Flask or Plotly."""
