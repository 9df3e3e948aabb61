"""What the panes show, at no particular size."""
