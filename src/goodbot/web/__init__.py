"""The server, its wire messages and its pages."""
