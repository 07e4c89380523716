"""Scoring: a run's folder and fold outputs, leaks, `evaluate` and `fuse`."""
