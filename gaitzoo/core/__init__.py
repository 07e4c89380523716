"""Plumbing that knows nothing of gait: errors, files, settings, registries and parallel work."""
