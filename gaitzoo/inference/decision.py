"""The one decision from a model's outputs to an answer, or a reason to decline (to abstain).

`predict`, `evaluate`, a run's folds and the sources of a fusion all come this way.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gaitzoo.inference.domains import Domains
from gaitzoo.inputs.domain import Domain
from gaitzoo.targets.base import Decision, Target
from gaitzoo.targets.calibration import Calibration
from gaitzoo.targets.outputs import Outputs


@dataclass(frozen=True)
class Rule:
    """Everything that decides between answering and declining.

    Attributes:
        target: What the model predicts, which decodes its outputs.
        calibration: Its temperature and limits.
        domains: The kinds of recording that it takes.
    """

    target: Target[Any]
    calibration: Calibration
    domains: Domains

    def decide(
        self, outputs: Outputs, flags: Sequence[str | None], domains: Sequence[Domain]
    ) -> list[Decision]:
        """Decide on each recording. A quality flag comes first, then the domain, then the outputs.

        Args:
            outputs: The model's outputs for the recordings.
            flags: Each one's quality flag: why it looks like no walk, or None.
            domains: How each one was made.
        """
        shifted_floor = self.calibration.shifted_floor
        floors = np.array([self.domains.floor(domain, shifted_floor) for domain in domains])
        decoded = self.target.decode(outputs, self.calibration, floors)
        decisions = []
        for decision, flag, domain in zip(decoded, flags, domains, strict=True):
            reason = self.refusal(flag, domain)
            decisions.append(replace(decision, reason=reason, parts=[]) if reason else decision)
        return decisions

    def refusal(self, flag: str | None, domain: Domain) -> str | None:
        """Why a recording is declined whatever its outputs are; None if it is not."""
        return flag or self.domains.reason(domain)
