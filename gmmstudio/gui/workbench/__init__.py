"""The panel at the right, where the analyst questions a finished fit."""
