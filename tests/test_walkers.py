"""Who is followed, through which frames, and which pixels are theirs."""

from itertools import product

import numpy as np
import pytest
from helpers import masks

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.inputs import Templates
from gaitzoo.readers import Reading
from gaitzoo.readers.arrays import from_array
from gaitzoo.vision.segmentation import find_walker

SHAPE = (120, 320)
RIGHTWARD = masks(cycles=3)
LEFTWARD = masks("hemiplegic", 2, view=270, cycles=3.4)[: len(RIGHTWARD)]
EMPTY = 0 * RIGHTWARD[:40]
FLOOR = np.flatnonzero(RIGHTWARD.any((0, 2)))[-1] + 1
WALL, CLOTHES = np.array([200, 180, 130]), np.array([30, 30, 60])


def filmed(opacity, clothes=CLOTHES):
    """Frames of a plain wall, hidden wherever `opacity` is 255."""
    shades = np.linspace(WALL, clothes, 256).astype(np.uint8)
    return from_array(shades[opacity.astype(np.uint8)], Reading(pictures="colour"))


def pictures(frames, /, **options):
    return from_array(frames, Reading(**options))


def frame_numbers(body):
    return (body.times * 30).round().astype(int)


def overlaps(body, truth):
    scores = []
    for mask, number, (x, y) in zip(body.masks, frame_numbers(body), body.corners, strict=True):
        found = np.zeros(truth.shape[1:], bool)
        found[y : y + mask.shape[0], x : x + mask.shape[1]] = mask
        true = truth[number] > 0
        scores.append((found & true).sum() / (found | true).sum())
    return np.array(scores)


def on_the_spot(frames):
    middles = [np.flatnonzero(mask[:55].any(0)).mean() for mask in frames]
    return np.stack([np.roll(m, round(160 - x), 1) for m, x in zip(frames, middles, strict=True)])


def reflected(frames, depth, strength=1.0):
    """Masks with room below, and their reflection in the floor."""
    frames = np.pad(frames, ((0, 0), (0, 100), (0, 0)))
    reflection = np.zeros_like(frames)
    reflection[:, FLOOR : FLOOR + depth] = strength * frames[:, FLOOR - 1 :: -1][:, :depth]
    return frames, reflection


@pytest.mark.parametrize("make", [pictures, filmed], ids=["masks", "video"])
def test_two_people_who_cross_are_named_and_each_can_be_followed(make):
    both = make(RIGHTWARD | LEFTWARD)
    reason = (
        r"^two people walk.*id 1 \(appears on the left at 0\.0 s, heads right.*"
        r"id 2 \(appears on the right at 0\.0 s, heads left.*--person ID"
    )
    with pytest.raises(NothingToScore, match=reason):
        find_walker(both)
    for name, truth in (("1", RIGHTWARD), ("2", LEFTWARD)):
        both.person = name
        body = find_walker(both)
        assert both.person == name
        assert overlaps(body, truth).min() > (0.99 if both.are_masks else 0.7)
        assert len(body.masks) > 0.7 * len(truth)
        assert frame_numbers(body)[[0, -1]].tolist() == [0, len(truth) - 1]


def test_two_people_on_treadmills_are_two():
    pair = np.concatenate([on_the_spot(RIGHTWARD), on_the_spot(LEFTWARD)], axis=2)
    with pytest.raises(NothingToScore, match="^two people walk"):
        find_walker(pictures(pair))


def test_an_unknown_id_gets_the_list_of_ids():
    with pytest.raises(RecordingError, match=r"no person 7.*id 1 .*on the left.*id 2 .*on the r"):
        find_walker(pictures(RIGHTWARD | LEFTWARD, person="7"))


def test_a_lone_walker_has_no_id():
    alone = pictures(RIGHTWARD, person="1")
    assert overlaps(find_walker(alone), RIGHTWARD).min() == 1
    assert alone.person is None


def test_a_bystander_and_a_brief_blob_are_no_walkers():
    scene = RIGHTWARD | LEFTWARD[len(LEFTWARD) // 2]
    scene[:12] |= LEFTWARD[:12]
    body = find_walker(pictures(scene))
    assert overlaps(body, RIGHTWARD).min() > 0.99
    assert len(body.masks) > 0.6 * len(RIGHTWARD)


def test_a_shadow_on_the_wall_is_no_walker():
    walker = np.pad(RIGHTWARD, ((0, 0), (0, 0), (0, 70)))
    body = find_walker(filmed(walker + 0.4 * np.roll(walker, 70, axis=2)))
    assert overlaps(body, walker).mean() > 0.8


def test_every_pass_of_one_walker_is_used():
    passes = np.concatenate([RIGHTWARD, EMPTY, RIGHTWARD[:, :, ::-1], EMPTY[:25], RIGHTWARD])
    walk = Templates().stepping(pictures(passes))
    assert len(walk.times) == 3 * len(RIGHTWARD)
    assert len(walk.cycles) == 3 * len(Templates().stepping(pictures(RIGHTWARD)).cycles)


def test_passes_before_a_faint_scene_are_no_moving_camera_and_a_pan_is_one():
    room = np.full((240, 320, 3), 150, np.uint8)
    for y, x in product(range(10, 230, 14), (60, 110, 210, 260)):
        room[y : y + 3, x : x + 3] = 120  # marks that a dark walker outweighs
    across = masks(cycles=1.5, shape=(240, 320))
    passes = np.concatenate([across, 0 * across[:15], across[:, :, ::-1], 0 * across[:15]] * 4)
    frames = np.where(passes[..., None], np.uint8(20), room)
    assert len(find_walker(pictures(frames, pictures="colour")).masks) == 8 * len(across)
    panned = np.stack([np.roll(frame, -index, 1) for index, frame in enumerate(frames[:90])])
    with pytest.raises(NothingToScore, match="moving camera"):
        find_walker(pictures(panned, pictures="colour"))


@pytest.mark.parametrize("view", [90, 0])
def test_a_walker_who_stays_in_one_place_is_told_what_to_do(view):
    frames = on_the_spot(masks(view=view, cycles=3))
    with pytest.raises(NothingToScore, match="stays in one place.*--background.*poses"):
        find_walker(filmed(frames))
    clip = filmed(frames)
    clip.background = filmed(EMPTY[:1])
    assert overlaps(find_walker(clip), frames).mean() > 0.8


@pytest.mark.parametrize("depth", [10, 30, 90])
def test_a_reflection_in_the_floor_is_cut_from_masks(depth):
    body, reflection = reflected(RIGHTWARD, depth)
    assert overlaps(find_walker(pictures(body | reflection)), body).mean() > 0.98


@pytest.mark.parametrize(("depth", "strength"), [(20, 0.4), (50, 0.3), (50, 0.6), (90, 0.5)])
def test_a_reflection_in_the_floor_is_cut_from_video(depth, strength):
    body, reflection = reflected(RIGHTWARD, depth, strength)
    fading = np.linspace(2, 0, body.shape[1])[:, None].clip(max=1)
    dull = overlaps(find_walker(filmed(body)), body).mean()
    assert overlaps(find_walker(filmed(body + fading * reflection)), body).mean() > dull - 0.02


@pytest.mark.parametrize("gait", ["normal", "parkinsonian", "diplegic"])
@pytest.mark.parametrize("pale_from", [70, 85, 98], ids=["trousers", "socks", "shoes"])
def test_pale_legs_are_no_reflection(gait, pale_from):
    truth = masks(gait, cycles=4)
    opacity = truth * np.where(np.arange(SHAPE[0]) < pale_from, 1, 0.5)[:, None]
    clip = filmed(opacity, clothes=np.array([0, 0, 200]))
    assert overlaps(find_walker(clip), truth).mean() > 0.75
    assert not any("reflection" in note for note in clip.notes)


def test_two_people_keep_their_ids_when_a_crossing_breaks_them_up():
    both = RIGHTWARD | LEFTWARD
    meeting = np.flatnonzero((RIGHTWARD & LEFTWARD).any((1, 2)))[0]
    both[meeting - 1 : meeting + 2, 60:64] &= LEFTWARD[meeting - 1 : meeting + 2, 60:64]
    for name, truth in (("1", RIGHTWARD), ("2", LEFTWARD)):
        assert overlaps(find_walker(pictures(both, person=name)), truth).min() > 0.9
