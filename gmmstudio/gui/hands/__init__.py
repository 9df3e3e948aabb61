"""What the pointer does in a pane, beyond panning and zooming."""
