"""`gaitzoo.measure`: any input to its gait analysis, and that to JSON and DataFrames."""
