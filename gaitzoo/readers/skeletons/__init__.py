"""Skeletons from tables and from trackers' own files.

The formats are in `pose_tables`, `pose_json`, `openpose_folders` and `ntu`. Each gathers what its
file holds as `Poses` and ends in `poses.to_skeleton`, which settles the clock, the joints and who
is walking.
"""
