"""Recipes, the DataModule, and the runner that trains each fold."""
