"""The panel at the right, with tabs for examining a finished fit."""
