"""Repair: find a failure, ask a person, check their answer, and recover."""
