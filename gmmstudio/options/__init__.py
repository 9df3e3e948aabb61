"""Everything that a user can set. It imports nothing heavy, so that `--help` is instant."""
