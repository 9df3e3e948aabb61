"""Lessons, and the panel that explains each half step."""
