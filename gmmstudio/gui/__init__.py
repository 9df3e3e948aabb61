"""The window. An edit makes a new document, a worker fits it, and the views play its timeline."""
