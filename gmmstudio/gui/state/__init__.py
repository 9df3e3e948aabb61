"""What is on show: the document, its fit and the place on its timeline."""
