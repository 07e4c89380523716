"""The source that is surest of its answer decides alone."""

import numpy as np

from gaitzoo.fusion import Evidence, Fused, Fusion


class Surest(Fusion):
    def combine(self, evidence: Evidence) -> Fused:
        shares = evidence.probabilities  # (events, sources, classes); 0 if absent or declined
        weights = np.eye(shares.shape[1])[shares.max(2).argmax(1)]
        return Fused((shares * weights[..., None]).sum(1), weights)
