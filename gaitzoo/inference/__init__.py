"""Saved models at work: bundles, engines, the decision to answer or decline, and export."""
