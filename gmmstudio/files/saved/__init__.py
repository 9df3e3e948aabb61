"""Our own files: models and workspaces."""
