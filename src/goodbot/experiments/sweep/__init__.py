"""`goodbot run`: sweeps over environments, learners, trainers, settings and seeds."""
