"""One run of EM, from a start to its end."""
