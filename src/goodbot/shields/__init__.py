"""Shields: limits and rules, how they are found and checked, and the wrapper that enforces them."""
