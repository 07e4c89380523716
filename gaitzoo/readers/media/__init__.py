"""Pictures, video and sound."""
