"""The teaching page's side of the server."""
