"""Lessons that are checked against the engine, and a game that it referees."""
