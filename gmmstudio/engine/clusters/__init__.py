"""Joins components into clusters, and measures how steady those are."""
