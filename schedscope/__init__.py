"""A scheduling laboratory."""
