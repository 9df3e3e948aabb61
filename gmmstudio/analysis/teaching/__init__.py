"""Lessons, half steps and the true classes."""
