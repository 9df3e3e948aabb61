"""The scatter panes and the curves under them."""
