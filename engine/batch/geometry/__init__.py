"""Nodes, boxes and shapes on a mesh or torus. Nothing here knows of time or of a queue."""
