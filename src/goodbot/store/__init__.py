"""The SQLite log and its export."""
