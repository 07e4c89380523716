import csv
import warnings
from pathlib import Path

import c3d
import numpy as np
import pytest
from markers import RATE, labelled, marked, write_c3d, write_trc

import gaitzoo
from gaitzoo.core.errors import GaitzooError, NothingToScore, RecordingError
from gaitzoo.readers.mocap import read_points, trc_points
from gaitzoo.readers.mocap.pelvis import harrington
from gaitzoo.recordings.joints import both
from gaitzoo.recordings.landmarks import LANDMARKS, meaning_of

ROOT = Path(__file__).parents[1]
TRUTH, MARKS = marked()
LEGS = both("hip", "knee", "ankle", "heel", "foot")
FEET = "heel=?HEE, toe=?TOE"
PELVIS = "asis=?ASI, psis=?PSI"
LIMBS = f"knee_lateral=?KNE, ankle_lateral=?ANK, {FEET}"
PLUG_IN_GAIT = f"{PELVIS}, {LIMBS}, shoulder=?SHO"
CLUSTERS = ", ".join(f"{s}{n}=?_{s.upper()}_{n}" for s in ("thigh", "shank") for n in (1, 2, 3))
SETS = {
    "plug-in gait": PLUG_IN_GAIT,
    "cgm2": f"asis=?ASI, sacrum=SACR, hip_centre=?HJC, knee_centre=?KJC, ankle_centre=?AJC, {FEET}",
    "origins": f"hip_centre=?FEP, knee_centre=?FEO, ankle_centre=?TIO, {FEET}",
    "helen hayes": "asis=?ASI, sacrum=VSAC, hip_centre=V?HI, knee_lateral=?KNE, "
    "ankle_lateral=?ANK, heel=?HEE, toe=?.TO",
    "cut to four": "asis=?.AS, sacrum=V.Sa, knee_medial=?.Kn, knee_lateral=?.Kn, "
    "ankle_lateral=?.An, ankle_medial=?.An, heel=?.He, toe=?.To, shank1=?.Sh",
    "cast": "asis=?_IAS, psis=?_IPS, knee_lateral=?_FLE, knee_medial=?_FME, ankle_lateral=?_FAL, "
    "ankle_medial=?_TAM, heel=?_FCC, metatarsal_1=?_FM1, metatarsal_5=?_FM5, shoulder=?_SAE",
    "leardini": "trochanter=?.GTR, knee_lateral=?.Knee, ankle_lateral=?.Ankle, heel=?.Heel, "
    "metatarsal_5=?.MT5, toe=?.MT2",
    "opencap": "asis=!.ASIS, psis=!.PSIS, hip_centre=?_HJC, knee_lateral=!_knee, "
    "ankle_lateral=!_ankle, heel=!_calc, toe=!_toe, shoulder=?_Shoulder",
    "opencap video": "hip_centre=?Hip, knee_centre=?Knee, ankle_centre=?Ankle, heel=?Heel, "
    "metatarsal_5=?SmallToe, toe=?BigToe",
    "opencap inferred": "knee_medial=?Knee, asis=!.ASIS_study, psis=!.PSIS_study, "
    "knee_lateral=!_knee_study, ankle_lateral=!_ankle_study, heel=!_calc_study, toe=!_toe_study",
    "hips on the skin": "trochanter=?Hip, knee_lateral=?Knee, ankle_lateral=?Ankle, " + FEET,
    "opensim": "asis=?.ASIS, sacrum=V.Sacral, knee_lateral=?LFC, ankle_lateral=?LMAL, heel=?CAL, "
    "toe=?.Toe.Tip, shoulder=?.Acromium",
    "human body model": "asis=?ASIS, psis=?PSIS, knee_lateral=?LEK, knee_medial=?MEK, "
    "ankle_lateral=?LM, ankle_medial=?MM, heel=?HEE, toe=?MT2",
    "davis": "trochanter=! thigh, knee_lateral=! knee 1, ankle_lateral=! mall, heel=! heel, "
    "toe=! met, shoulder=! should",
    "side last": "asis=ASIS_?, psis=PSIS_?, knee_lateral=Knee_?, ankle_lateral=Ankle_?, "
    "heel=Heel_?, toe=Toe_?",
}


def pairs_of(spec=PLUG_IN_GAIT, marks=MARKS):
    return labelled(marks, spec)


def error(found, joints=LEGS, truth=TRUTH):
    """The farthest that any of the joints is from the truth, in millimetres. A gap is NaN."""
    true = np.stack([truth[joint] for joint in joints], axis=1)
    return 1000 * np.linalg.norm(found.select(joints) - true, axis=2).max()


def read(pairs, **options):
    return gaitzoo.read(write_c3d(pairs), **options)


def noted(found, text):
    return any(text in note for note in found.notes)


@pytest.mark.parametrize("write", [write_c3d, write_trc])
@pytest.mark.parametrize("name", SETS)
def test_each_marker_set_gives_the_joint_centres(name, write):
    found = gaitzoo.read(write(pairs_of(SETS[name])))
    assert error(found) < 8  # a marker on the skin is 40 mm off, or more
    assert found.from_markers
    assert ("left_shoulder" in found.joints) == ("shoulder" in SETS[name])
    np.testing.assert_allclose(found.times, np.arange(len(MARKS["sacrum"])) / RATE)


@pytest.mark.parametrize("handedness", [1, -1])
def test_harrington_worked_by_hand(handedness):
    # W = 250 and D = 200: back 48 + 9.9, down 75 + 10.9, and outward 82.5 + 7.3.
    flip = np.array([1, handedness, 1])
    left, right, sacrum = flip * np.array([[[0, 0.125, 1]], [[0, -0.125, 1]], [[-0.2, 0, 1]]])
    hip = harrington(left, right, sacrum, np.array([0, 0, 1.0]), "right")
    np.testing.assert_allclose(hip[0], flip * [-0.0579, -0.0898, 0.9141])


def test_the_labs_axes_are_kept_and_estimates_noted():
    turn = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]])
    found = read(pairs_of(marks={name: path @ turn for name, path in MARKS.items()}))
    assert error(found, truth={name: path @ turn for name, path in TRUTH.items()}) < 8
    np.testing.assert_allclose(found.select(["sacrum"])[:, 0], MARKS["sacrum"] @ turn, atol=1e-5)
    assert noted(found, "Harrington") and noted(found, "knee centres are estimated")
    assert not read(pairs_of(SETS["cgm2"])).notes


def test_flat_keypoints_from_one_camera_are_2d():
    flat = [(label, path * [1, 1, 0]) for label, path in pairs_of(SETS["opencap video"])]
    found = gaitzoo.read(write_trc(flat))
    assert not found.from_markers
    assert error(found, truth={name: path[:, :2] for name, path in TRUTH.items()}) < 0.1


def test_our_own_names_mean_themselves():
    assert [meaning_of(name).landmark for name in LANDMARKS] == list(LANDMARKS)


@pytest.mark.parametrize("integers", [False, True])
@pytest.mark.parametrize("processor", ["intel", "dec", "mips"])
def test_each_way_to_store_numbers_reads_as_the_library_does(processor, integers):
    pairs = pairs_of()
    pairs[3][1][10:20] = np.nan
    path = write_c3d(pairs, processor=processor, integers=integers)
    ours = read_points(path).paths()
    np.testing.assert_allclose(ours, np.stack([p for _, p in pairs], axis=1) * 1000, atol=0.13)
    np.testing.assert_allclose(ours, by_the_library(path), rtol=1e-6)


def by_the_library(path):
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        frames = np.array([points for _, points, _ in c3d.Reader(file).read_frames()])
    is_gap = (frames[..., 3:4] < 0) | (np.ptp(frames[..., :3], axis=2, keepdims=True) == 0)
    return np.where(is_gap, np.nan, frames[..., :3])


def test_labels_past_the_first_255():
    others = [(f"*{number}", MARKS["c7"]) for number in range(260)]
    assert error(read(others + pairs_of())) < 8


def test_more_frames_than_the_header_can_count():
    path = np.arange(1, 3 * 70_000 + 1).reshape(-1, 3) / 1000
    np.testing.assert_allclose(read_points(write_c3d([("A", path)])).paths()[:, 0], path * 1000)


@pytest.mark.parametrize(
    ("unit", "scale", "is_wrong"),
    [
        ("m", 1, False),
        ("in", 1 / 0.0254, False),
        ("", 100, True),
        ("mm", 1, True),
        ("m", 1e3, True),
    ],
)
def test_units_come_from_the_body_if_they_are_missing_or_wrong(unit, scale, is_wrong):
    found = gaitzoo.read(write_trc(pairs_of(), unit=unit, scale=scale))
    assert error(found) < 8
    assert noted(found, "unit is missing or wrong") == is_wrong


@pytest.mark.parametrize("gap", ["", "0", "NaN", "9999999", " "])
def test_gaps_are_nan_and_no_frame_is_dropped(gap):
    pairs = pairs_of(f"{PELVIS}, {LIMBS}")
    for _, path in pairs:
        path[:7] = np.nan
    pairs[-1][1][50:60] = np.nan
    found = gaitzoo.read(write_trc(pairs, gap=gap, first=300))
    assert np.flatnonzero(np.isnan(found.select(["left_foot"])[:, 0, 0])).tolist() == [
        *range(7),
        *range(50, 60),
    ]
    assert found.times[[0, 7]] == pytest.approx([0, 0.07])


@pytest.mark.parametrize("back", ["psis=?PSI", "sacrum=SACR"])
def test_a_hidden_pelvis_marker_is_bridged(back):
    pairs = pairs_of(f"asis=?ASI, {back}, {LIMBS}")
    pairs[0][1][:120] = np.nan
    found = read(pairs)
    assert error(found) < 8 and noted(found, "gaps filled")


def test_a_hidden_ankle_marker_is_carried_by_its_shank():
    pairs = pairs_of(f"{PLUG_IN_GAIT}, shank1=?A, shank2=?B, shank3=?C")
    dict(pairs)["RANK"][40:130] = np.nan
    assert error(read(pairs)) < 8


def test_a_change_of_source_makes_no_jump():
    pairs = pairs_of(f"{PLUG_IN_GAIT}, hip_centre=?HJC")
    centre = dict(pairs)["RHJC"]
    centre += [0.03, 0.01, 0]
    expected = centre.copy()
    centre[60:120] = np.nan
    assert error(read(pairs), ["right_hip"], {"right_hip": expected}) < 1


def test_two_sources_that_take_turns_make_no_jitter():
    pairs = pairs_of(f"{SETS['leardini']}, hip_centre=?HJC, hip_centre=?HJC_reg")
    first, second = dict(pairs)["RHJC"], dict(pairs)["RHJC_reg"]
    second[:100] += [0.015, 0, 0]
    first[100:140:2], second[99:141:2] = np.nan, np.nan
    assert error(read(pairs), ["right_hip"]) < 2


def test_sources_that_are_empty_static_or_elsewhere_count_as_absent():
    extra = "knee_centre=?KJC, ankle_centre=?AJC, knee_medial=?KNM, shank1=?MED, toe=?HJC"
    pairs = pairs_of(f"{PLUG_IN_GAIT}, {extra}")
    paths = dict(pairs)
    paths["RKJC"][:] = np.nan
    paths["LKJC"][:] = paths["LKJC"][0]
    paths["RKNM"][:] = paths["RKNM"][0]
    paths["RAJC"][:] = MARKS["left_ankle_centre"]
    assert error(read(pairs)) < 8


def test_a_point_listed_as_an_angle_is_no_marker():
    pairs = pairs_of(f"{SETS['leardini']}, knee_medial=?KNE")
    assert error(gaitzoo.read(write_c3d(pairs, texts={"POINT:ANGLES": ["RKNE", "LKNE"]}))) < 8


@pytest.mark.parametrize("pelvis", ["asis=?ASI", "asis=?ASI, left_psis=LPSI"])
def test_hips_from_part_of_a_pelvis(pelvis):
    assert error(read(pairs_of(f"{pelvis}, {LIMBS}")), both("hip")) < 12


def test_knees_and_ankles_from_clusters():
    found = read(pairs_of(f"{PELVIS}, {FEET}, {CLUSTERS}"))
    assert error(found, both("knee", "ankle")) < 25
    assert noted(found, "no knee markers") and noted(found, "no ankle markers")


@pytest.mark.parametrize("trunk", ["c7=C7", "c7=C7, jugular_notch=CLAV"])
def test_the_neck_stands_in_for_shoulders(trunk):
    found = read(pairs_of(f"{PELVIS}, {LIMBS}, {trunk}"))
    assert error(found, both("shoulder")) < 15 and noted(found, "base of the neck")


def test_no_knees_is_refused_with_what_was_found():
    said = r"left knee.*markers for: .*right_asis.*not known: RX1, LX1.*--format.*markers:"
    with pytest.raises(RecordingError, match=said):
        read(pairs_of(f"{PELVIS}, {FEET}, ankle_lateral=?ANK, knee_lateral=?X1"))


def test_a_format_file_maps_an_unknown_set():
    spec = "asis=?1, sacrum=SP, knee_lateral=?2, ankle_lateral=?3, heel=?4, toe=?5, shank1=?KNE"
    pairs = [(f"Doe:{label}", path) for label, path in pairs_of(spec)]
    assert error(read(pairs, format=ROOT / "docs/formats/markers.yaml")) < 8
    Path("bad.yaml").write_text("markers: {12: left_knee_laterall}")
    with pytest.raises(GaitzooError, match="Did you mean 'left_knee_lateral'"):
        read(pairs, format="bad.yaml")


@pytest.mark.parametrize("pattern", ["Jane Doe:{}", "Doe_{}", "JaneDoe{}", "{}_Doe"])
def test_no_name_reaches_a_message(pattern):
    pairs = [(pattern.format(f"M{n}"), path) for n, (_, path) in enumerate(pairs_of())]
    with pytest.raises(RecordingError, match="marker set is not known") as refusal:
        gaitzoo.read(
            write_c3d([*pairs, ("Jane 1", pairs[0][1])], texts={"SUBJECTS:NAMES": ["Jane"]})
        )
    assert "13" in str(refusal.value)
    assert "Doe" not in str(refusal.value) and "Jane" not in str(refusal.value)


@pytest.mark.parametrize("prefixes", [("Doe:", "Roe:"), ("Doe_", "Roe_"), ("", "")])
def test_several_subjects(prefixes):
    other_truth, other = marked(seed=1, cycles=3)
    frames, aside = len(MARKS["sacrum"]), [0, 0, 1.5]
    first = [(prefixes[0] + label, path) for label, path in pairs_of()]
    second = [(prefixes[1] + label, path[:frames] + aside) for label, path in pairs_of(marks=other)]
    with pytest.raises(NothingToScore, match="two people walk: id 1.*id 2") as refusal:
        read(first + second)
    found = read(first + second, person="2")
    assert error(found, truth={k: path[:frames] + aside for k, path in other_truth.items()}) < 12
    assert "oe" not in f"{refusal.value}{found.notes}{found.person}"

    sway = np.sin(np.arange(frames) / 30)[:, None] * 0.01
    standing = [(label, path[0] + sway) for label, path in second]
    found = read(standing + first)
    assert found.person == "2" and error(found) < 8


def test_a_second_copy_of_the_markers_is_no_second_person():
    found = read(pairs_of() + [(label, path + 0.001) for label, path in pairs_of()])
    assert found.person is None and error(found) < 8


@pytest.mark.parametrize("write", [write_c3d, write_trc])
def test_a_file_that_is_cut_short_keeps_its_whole_frames(write):
    path = write(pairs_of())
    whole = gaitzoo.read(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    found = gaitzoo.read(path)
    assert noted(found, "cut short") and 100 < len(found.times) < len(whole.times)
    np.testing.assert_array_equal(
        found.select(both("heel")), whole.select(both("heel"))[: len(found.times)]
    )


@pytest.mark.parametrize("write", [write_c3d, write_trc])
def test_damage_never_gives_a_traceback(write):
    path = write([(label, path[:40]) for label, path in pairs_of()])
    content, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for trial in range(150):
        damaged = bytearray(content[: trial * 13] if trial % 3 == 0 else content)
        for place in rng.integers(0, rng.choice([24, 700, len(content)]), 3):
            damaged[place : place + 1] = rng.bytes(1)
        path.write_bytes(damaged)
        try:
            gaitzoo.read(path)
        except RecordingError as refusal:
            refused += 1
            assert "Doe" not in str(refusal)
    assert 30 < refused < 150


def test_a_file_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(trc_points, "MOST_CELLS", 1000)
    with pytest.raises(RecordingError, match="over the limit of 1,000 numbers"):
        gaitzoo.read(write_trc(pairs_of()))


def test_rates():
    found = gaitzoo.read(write_trc(pairs_of(), rate=60), fps=25)
    assert found.times[100] == pytest.approx(1) and noted(found, "disagree with its stated rate")
    path = write_c3d(pairs_of(), rate=0)
    with pytest.raises(RecordingError, match="no frame rate.*--fps"):
        gaitzoo.read(path)
    assert gaitzoo.read(path, fps=50).times[100] == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\t", ";").replace(".", ",").encode(),
        lambda text: text.replace("\t", "  ").encode(),
        lambda text: text.replace("\t\t\t", "\t").encode(),
        lambda text: text.replace("Doe", "Müller").replace("\n", "\t\r\n").encode("cp1252"),
    ],
)
def test_trc_as_other_programs_write_it(change):
    path = write_trc(pairs_of())
    path.write_bytes(change(path.read_text()))
    assert error(gaitzoo.read(path)) < 8


def test_a_model_takes_a_folder_of_them(cli):
    Path("lab").mkdir()
    pairs = [(f"Doe:{label}", path) for label, path in pairs_of(marks=marked(cycles=4)[1])]
    write_c3d(pairs, "lab/a.C3D")
    write_trc(pairs, "lab/b.trc")
    first, second = gaitzoo.load("gait-tcn.gist").predict(["lab/a.C3D", "lab/b.trc"])
    assert first.probabilities == pytest.approx(second.probabilities, abs=1e-3)
    status, out, _ = cli("predict", "gait-tcn.gist", "lab", "--json")
    assert status == 0 and "a.C3D" in out and "b.trc" in out and "Doe" not in out


def test_every_real_walk_has_a_body_of_a_likely_size(real):
    with (real / "mocap/walks.csv").open() as file:
        paths = [real / "mocap" / row["path"] for row in csv.DictReader(file)]
    for path in paths:
        found = gaitzoo.read(path)
        hips, knees, ankles = (found.select(both(joint)) for joint in ("hip", "knee", "ankle"))
        thighs = np.nanmedian(np.linalg.norm(hips - knees, axis=2), axis=0)
        shanks = np.nanmedian(np.linalg.norm(knees - ankles, axis=2), axis=0)
        assert thighs == pytest.approx(shanks, rel=0.25), path
        assert thighs.min() > 0.2 and thighs.max() < 0.55, path
    for name in ("btk/s02_01.c3d", "c3dorg/s03_01.c3d", "ezc3d/s02_01.c3d", "oxford/s01_01.c3d"):
        path = real / "mocap" / name
        np.testing.assert_allclose(read_points(path).paths(), by_the_library(path), rtol=1e-6)
