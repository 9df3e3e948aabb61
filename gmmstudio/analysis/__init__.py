"""From a table and settings to one result, which every view, file and report reads."""
