"""The best fit of one model, from many starts."""
