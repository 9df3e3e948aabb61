"""Actions, menus and keys, and what the commands do."""
