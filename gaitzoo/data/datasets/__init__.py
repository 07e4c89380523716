"""The built-in data sets. Each turns a folder into rows, and keeps its own oddities."""
