"""Teach, calibrate and repair as one call each."""
