"""Combining several models' answers. None of it needs torch, unless evidence is to be generated."""

from gaitzoo.fusion.evidence import Evidence, Fused, Fusion

__all__ = ["Evidence", "Fused", "Fusion"]
