"""From a grid of text to a table: its header, rows and numbers."""
