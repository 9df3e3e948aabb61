"""Curves, shaded tables and pairs of columns, for the window and the report."""
