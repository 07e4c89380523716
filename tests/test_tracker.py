import numpy as np
import pytest
from helpers import masks, python

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.readers import Reading
from gaitzoo.readers.arrays import from_array
from gaitzoo.tracking.tracker import Detection, Tracker, match
from gaitzoo.vision.segmentation import find_walker


def test_plain_detections_keep_their_tracks_through_a_crossing_and_a_gap():
    tracker = Tracker()
    for time in np.arange(90) / 30:
        ann = Detection(time, (time, 0, 3), 1.7, "ann")
        bob = Detection(time, (3.02 - time, 0, 3), 1.7, "bob")
        tracker.update(time, [bob] if 2 < time < 2.5 else [ann, bob][:: 1 if time < 1 else -1])
    assert [set(track.carried) for track in tracker.tracks] == [{"ann"}, {"bob"}]


@pytest.mark.parametrize(
    ("costs", "pairs"),
    [
        ([[0.10, 0.12], [0.11, 0.90]], {0: 1, 1: 0}),  # the nearest pair first would swap them
        ([[0.02, 0.40], [0.40, 5.00]], {0: 0}),  # a sure match is not traded for two poor ones
        ([[0.30], [0.10]], {1: 0}),
        ([[np.nan, 1.5]], {}),
    ],
)
def test_a_frame_is_matched_as_a_whole(costs, pairs):
    assert match(np.array(costs)) == pairs


def test_scipy_is_not_imported_where_there_is_no_choice():
    program = (
        "import sys, numpy; from gaitzoo.tracking.tracker import match;"
        "match(numpy.array([[0.1, 0.5], [0.6, 0.2]])); match(numpy.array([[0.1], [0.2]]));"
        "print('scipy' in sys.modules)"
    )
    assert python("-c", program).stdout.strip() == "False"


def test_ids_of_silhouettes_are_joined_as_those_of_poses_are():
    there = masks(cycles=3)
    back = there[:, :, ::-1]
    frames = np.concatenate([there | back, 0 * there[:40], back])
    with pytest.raises(NothingToScore, match="^two people walk: id 1 .*id 2 .*id 3 "):
        find_walker(from_array(frames, Reading()))
    joined = from_array(frames, Reading(person="1, 3"))
    assert find_walker(joined).times[[0, -1]] == pytest.approx([0, (len(frames) - 1) / 30])
    assert joined.person == "1,3"
    with pytest.raises(RecordingError, match="in view together"):
        find_walker(from_array(frames, Reading(person="1,2")))
