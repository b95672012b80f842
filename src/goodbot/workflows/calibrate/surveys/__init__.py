"""Ratings from the files that surveys and spreadsheets save."""

from goodbot.workflows.calibrate.surveys.ratings import Ratings, read_ratings

__all__ = ["Ratings", "read_ratings"]
