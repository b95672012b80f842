"""The rating page, and its results for the operator."""
