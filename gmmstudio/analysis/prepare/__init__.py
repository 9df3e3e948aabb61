"""From a table to the rows that are fitted."""
