"""From prepared rows to a result, with K-means beside the mixture."""
