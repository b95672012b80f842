"""Heed, the default learner: a model of the person who presses, and of the policy that they want."""
