"""A log's results by condition, as one page."""
