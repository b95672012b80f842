"""Teach, calibrate and repair: one loop each, with the clock, the person and the log passed in."""
