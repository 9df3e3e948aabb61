"""What the user has chosen in a window."""
