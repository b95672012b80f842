"""Simulated trainers and raters."""
