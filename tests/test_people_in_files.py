import numpy as np
import pytest
from helpers import skeleton
from pose_tables import (
    COCO,
    JOINTS,
    WALK,
    assert_walk,
    load,
    openpose_folder,
    pixels,
    table,
    text_of,
    with_confidence,
)

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.readers import Reading, read
from gaitzoo.recordings.joints import LAYOUTS, opposites

FRAMES = np.arange(len(WALK.times))
NOISE = np.random.default_rng(0).normal(0, 0.02, WALK.positions.shape)
STANDER = WALK.positions[:1] + [2, 0, 1] + NOISE  # whom the walker passes


def other(gait="antalgic", **options):
    return skeleton(gait, seed=1, cycles=4, **options).positions[FRAMES] + [0.6, 0, 0.8]


def together(people, column="person", **options):
    """`people` maps each id to its frames and the poses of every frame."""
    rows = [(frame, id, poses[frame]) for id, (frames, poses) in people.items() for frame in frames]
    frames, ids, poses = zip(*sorted(rows, key=lambda row: row[0]), strict=True)
    before = {"frame": frames, column: ids} if column else {"frame": frames}
    return table(np.array(poses), before=before, **options)


@pytest.mark.parametrize("column", ["person_idx", "Track ID", "id", "BodyIndex", "user", None])
def test_the_walker_is_followed_past_a_bystander(column):
    found = load(together({7: (FRAMES, STANDER), 3: (FRAMES, WALK.positions)}, column))
    assert_walk(found, WALK.positions)
    assert found.person == ("3" if column else "1")


def test_a_bystander_whose_legs_the_tracker_swaps_does_not_walk():
    wide = WALK.positions[np.ptp(WALK.select(["left_ankle", "right_ankle"])[..., 0], 1).argmax()]
    swapped = (FRAMES // 12 % 2 == 1)[:, None, None]
    stander = np.where(swapped, wide[opposites(JOINTS)], wide) + [0, 0, 2] + NOISE / 4
    assert load(together({1: (FRAMES, stander), 2: (FRAMES, WALK.positions)})).person == "2"


@pytest.mark.parametrize("kind", ["limp", "shuffle", "treadmill"])
def test_two_people_who_walk_are_named_and_one_can_be_chosen(kind):
    patient = other("parkinsonian", severity=1.4) if kind == "shuffle" else other()
    if kind == "treadmill":
        patient = patient - patient[:, :1] * [1, 0, 0]
    text = together({"ann": (FRAMES, patient), "bob": (FRAMES, WALK.positions)})
    with pytest.raises(NothingToScore, match="^two people walk: id ann .*x=.*id bob .*--person ID"):
        load(text)
    assert_walk(load(text, person="ann"), patient)
    assert load(text, person="ann").person == "ann"
    with pytest.raises(RecordingError, match="no person 9.*ann.*bob"):
        load(text, person="9")


def test_people_with_no_ids_get_the_same_small_ones_in_any_row_order(tmp_path):
    body = LAYOUTS["body-25"]
    there = pixels(body)
    back = pixels(body, other() * [-1, 1, 1] + [4.5, 0, 0])
    for name, flip in [("a", 2), ("b", 3)]:
        frames = [[there[k], back[k]][:: 1 if k % flip else -1] for k in FRAMES]
        folder = openpose_folder(tmp_path / name, frames)
        with pytest.raises(NothingToScore, match="two people walk: id 1 .*id 2"):
            read(folder)
        assert_walk(read(folder, Reading(person="1")), there, body)
        assert_walk(read(folder, Reading(person="2")), back, body)


def test_three_walkers():
    people = {k: (FRAMES, WALK.positions + [0, 0, k]) for k in (1, 2, 3)}
    with pytest.raises(NothingToScore, match="^3 people walk"):
        load(together(people))


def test_a_brief_ghost_is_no_walker():
    found = load(together({1: (FRAMES, WALK.positions), 2: (FRAMES[30:50], other())}))
    assert_walk(found, WALK.positions)
    assert found.person == "1"


def test_ids_that_are_never_in_view_together_are_one_walkers_passes():
    out, back = FRAMES[:48], FRAMES[55:]
    found = load(together({1: (out, WALK.positions), 4: (back, WALK.positions)}))
    assert_walk(found, WALK.positions[np.r_[out, back]], times=WALK.times[np.r_[out, back]])
    assert found.person == "1,4"
    assert "passes of one walker" in str(found.notes)


def test_an_index_that_changes_hands_is_not_trusted():
    poses = np.stack([WALK.positions, STANDER], axis=1)
    poses[40:] = poses[40:, ::-1]
    found = load(together({0: (FRAMES, poses[:, 0]), 1: (FRAMES, poses[:, 1])}, "person_idx"))
    assert_walk(found, WALK.positions)


def test_one_person_in_repeated_rows_is_one_person():
    twice = FRAMES.repeat(2)
    found = load(table(WALK.positions, before={"time": WALK.times}, order=twice))
    assert found.person is None
    assert_walk(found, WALK.positions[twice], times=WALK.times[twice])


def test_empty_places_for_bodies_are_nobody():
    found = load(together({0: (FRAMES, 0 * STANDER), 5: (FRAMES, WALK.positions)}))
    assert_walk(found, WALK.positions)
    assert found.person is None


def test_deeplabcut_with_individuals_side_by_side():
    people = {"carer": pixels(COCO, STANDER), "patient": pixels()}
    columns = [(who, j, part) for who in people for j in COCO for part in ("x", "y", "likelihood")]
    titles = ["individuals", "bodyparts", "coords"]
    head = [
        [title, *cells] for title, cells in zip(titles, zip(*columns, strict=True), strict=True)
    ]
    values = with_confidence(np.concatenate([*people.values()], axis=1))
    found = load(text_of([*head, *([k, *values[k].ravel()] for k in FRAMES)]))
    assert_walk(found, pixels(), COCO)
    assert found.person == "patient"


def test_real_single_walkers_are_one_person(real):
    paths = [*real.glob("pose-events/*/P01*.csv"), *real.glob("koa-pd-nm/*/001_PD*.csv")]
    assert len(paths) > 8
    assert {read(path).person for path in paths} == {None}
