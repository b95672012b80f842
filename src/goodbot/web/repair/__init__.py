"""The repair page."""
