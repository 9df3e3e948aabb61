"""Editing with the pointer or the keys: components, points and the selection."""
