"""LightningModules: a network, a target, and a way to learn."""
