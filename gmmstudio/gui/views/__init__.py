"""Widgets that show the fit. They draw and make requests, and compute nothing."""
