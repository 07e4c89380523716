"""Run every command's --help, and predict with every set of shipped weights."""

import contextlib
import io
import sys

import gaitzoo
from gaitzoo import cli
from gaitzoo.demo.cohorts import cached_cohort

COMMANDS = (
    "train compare evaluate predict enroll identify measure poses fuse export inspect demo list"
).split()


def show_help(*command: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        cli.app([*command, "--help"], standalone_mode=False)
    if "Usage" not in printed.getvalue():
        sys.exit(f"`gaitzoo {' '.join(command)} --help` printed no help.")


def predict(weights: str) -> None:
    """A simulated recording may be declined, but only once the network has scored it."""
    if "audio" in weights:
        recording = cached_cohort("footsteps") / "human1_normal1.wav"
    else:
        recording = cached_cohort("kinect") / "normal/person1/walk1.csv"
    model = gaitzoo.load(weights)
    if model.config.target == "identity":  # which names nobody by itself
        print(weights, model.embed(recording).shape)
        return
    prediction = model.predict(recording)
    if not prediction.probabilities:
        sys.exit(f"{weights} gave no probabilities: {prediction.error or prediction.reason}")
    print(weights, max(prediction.probabilities.items(), key=lambda item: item[1]))


if __name__ == "__main__":
    show_help()
    for name in COMMANDS:
        show_help(name)
    for name in gaitzoo.list_weights():
        predict(name)
