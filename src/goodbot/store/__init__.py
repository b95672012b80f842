"""The SQLite log and its export."""

DEFAULT_FOLDER = "goodbot-data"
