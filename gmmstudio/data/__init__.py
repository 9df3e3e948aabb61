"""Tables in memory, and data to put in them."""
