"""Reads and writes tables, models and workspaces."""
