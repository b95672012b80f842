"""The parallel runner and the papers' experiments."""
