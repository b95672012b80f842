"""Activities that run in worker processes, which can be killed and replaced."""
