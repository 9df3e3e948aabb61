"""The rows to fit, laid out for the kernels."""
