"""The threads that keep slow work off the window's thread."""
