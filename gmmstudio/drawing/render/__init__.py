"""From a picture to pixels."""
