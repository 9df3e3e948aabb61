"""How sure a fit is: the bootstrap, and the tests and criteria that compare models."""
