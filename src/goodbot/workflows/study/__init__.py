"""A study: what its file says, who gets which condition, and the path that each participant follows."""
