"""A model's card: what it was trained on, how it scored, and on what terms it may be used."""

from typing import Any

from gaitzoo.settings import Settings


class Provenance(Settings):
    """What a model was trained on and how it scored: its card."""

    data: str = ""
    dataset: str = ""
    dataset_settings: dict[str, Any] = {}
    simulated: bool = False
    subjects: list[str] = []
    identity: bool = False
    walks: list[str] = []  # where the label is the person: digests of the training recordings
    protocol: str = ""
    leaky: bool = False
    scores: dict[str, float] = {}
    terms: str = ""
    limits: str = ""
