"""Calibrating shields: the study that gathers ratings, the clips that it shows, and the policy in them."""
