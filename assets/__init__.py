"""Styles and the player."""
