"""Combining several models' answers. None of it needs torch, unless the WGAN is asked for."""

from gaitzoo.fusion.evidence import Evidence, Fused, Fusion

__all__ = ["Evidence", "Fused", "Fusion"]
