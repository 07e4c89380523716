"""Markers stuck on the simulator's walker, and C3D and TRC files of them."""

import struct
from pathlib import Path

import numpy as np
from helpers import skeleton

RATE = 100
WIDTH, DEPTH = 0.24, 0.17  # of the pelvis, in metres


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def marked(seed=0, cycles=2.0):
    """The true joints and the markers, by landmark, in metres: x forward, y up and z right."""
    walk = skeleton(seed=seed, fps=RATE, cycles=cycles)
    joints = dict(zip(walk.joints, walk.positions.swapaxes(0, 1), strict=True))
    forward, up, right = np.eye(3)
    middle = (joints["left_hip"] + joints["right_hip"]) / 2
    front = middle + 0.0507 * forward + 0.0829 * up
    marks = {"sacrum": front - DEPTH * forward}
    neck = (joints["left_shoulder"] + joints["right_shoulder"]) / 2
    marks |= {"c7": neck - 0.06 * forward, "jugular_notch": neck + 0.06 * forward}
    for side, out in [("left", -right), ("right", right)]:
        hip, knee, ankle, toe = (joints[f"{side}_{j}"] for j in ("hip", "knee", "ankle", "foot"))
        sole = unit(toe - ankle)
        heel = ankle - 0.05 * sole - 0.04 * np.cross(right, sole)
        joints[f"{side}_heel"] = heel
        own = {
            "asis": front + WIDTH / 2 * out,
            "psis": marks["sacrum"] + 0.05 * out,
            "hip_centre": hip,
            "trochanter": hip + 0.085 * out,
            "knee_centre": knee,
            "knee_lateral": knee + 0.055 * out,
            "knee_medial": knee - 0.055 * out,
            "ankle_centre": ankle,
            "ankle_lateral": ankle + 0.04 * out,
            "ankle_medial": ankle - 0.04 * out,
            "heel": heel,
            "toe": toe,
            "metatarsal_1": toe - 0.04 * out,
            "metatarsal_5": toe + 0.04 * out,
            "shoulder": joints[f"{side}_shoulder"],
        }
        for name, top, bottom in [("thigh", hip, knee), ("shank", knee, ankle)]:
            ahead = np.cross(unit(top - bottom), right)
            for number, (down, outward, before) in enumerate(CLUSTER, 1):
                own[f"{name}{number}"] = (
                    top + down * (bottom - top) + outward * out + before * ahead
                )
        marks |= {f"{side}_{name}": path for name, path in own.items()}
    return joints, marks


CLUSTER = [(0.4, 0.08, 0.0), (0.7, 0.07, -0.03), (0.6, 0.03, 0.07)]


def labelled(marks, spec):
    """(label, path) pairs from `landmark=label, ...`, with ? for R or L, and ! for r or l."""
    pairs = []
    for entry in spec.split(","):
        landmark, label = entry.strip().split("=")
        if landmark in marks:
            pairs.append((label, marks[landmark].copy()))
            continue
        for side in ("right", "left"):
            own = label.replace("?", side[0].upper()).replace("!", side[0])
            pairs.append((own, marks[f"{side}_{landmark}"].copy()))
    return pairs


def write_trc(pairs, name="walk.trc", unit="mm", scale=1000, gap="", rate=RATE, first=1):
    rows = np.concatenate([path for _, path in pairs], axis=1) * scale
    lines = [
        "PathFileType\t4\t(X/Y/Z)\tC:\\Doe Jane\\walk.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        f"{rate}\t{rate}\t{len(rows)}\t{len(pairs) - 2}\t{unit}",
        "Frame#\tTime\t" + "\t\t\t".join(label for label, _ in pairs),
        "\t\t" + "\t".join(f"{axis}{n + 1}" for n in range(len(pairs)) for axis in "XYZ"),
        "",
    ]
    for frame, row in enumerate(rows, first):
        cells = [gap if np.isnan(value) else f"{value:.5f}" for value in row]
        lines.append("\t".join([str(frame), f"{frame / RATE:.3f}", *cells]))
    Path(name).write_text("\n".join(lines) + "\n")
    return Path(name)


def write_c3d(
    pairs, name="walk.c3d", processor="intel", integers=False, unit="mm", rate=RATE, texts=()
):
    """A file in millimetres from frame 101, with three analog words after each frame's points."""
    order = ">" if processor == "mips" else "<"

    def floats(values):
        if processor != "dec":
            return np.asarray(values, f"{order}f4").tobytes()
        halves = np.asarray(4 * np.asarray(values), "<f4").reshape(-1).view("<u2")
        return halves.reshape(-1, 2)[:, ::-1].tobytes()

    def entry(group, key, body):
        start = struct.pack("bb", len(key), group) + key.encode()
        return start + struct.pack(f"{order}h", len(body) + 3) + body + b"\0"

    def strings(key, values):
        group, key = key.split(":")
        width = max(1, *(len(value.encode()) for value in values))
        text = b"".join(value.encode().ljust(width) for value in values)
        body = struct.pack("bBBB", -1, 2, width, len(values)) + text
        return entry({"POINT": 1, "SUBJECTS": 2}[group], key, body)

    labels = [label for label, _ in pairs]
    scale = 0.25 if integers else -1.0
    parameters = entry(-1, "POINT", b"") + entry(-2, "SUBJECTS", b"")
    parameters += entry(1, "RATE", b"\4\0" + floats(rate))
    parameters += entry(1, "SCALE", b"\4\0" + floats(scale))
    texts = {"POINT:LABELS": labels[:255], "POINT:LABELS2": labels[255:], **dict(texts)}
    texts["POINT:UNITS"] = [unit] if unit else []
    parameters += b"".join(strings(key, values) for key, values in texts.items() if values)
    blocks = len(parameters) // 512 + 2
    code = {"intel": 84, "dec": 85, "mips": 86}[processor]
    parameters = (bytes([1, 80, blocks, code]) + parameters).ljust(blocks * 512, b"\0")

    points = np.stack([path for _, path in pairs], axis=1) * 1000 / abs(scale)
    hidden = np.isnan(points[..., :1])
    words = np.concatenate([np.where(hidden, [7, 8, 9], points), np.where(hidden, -1, 0)], axis=2)
    words = np.column_stack([words.reshape(len(words), -1), np.full((len(words), 3), 5)])
    data = words.round().astype(f"{order}i2").tobytes() if integers else floats(words)
    last = min(100 + len(words), 2**16 - 1)
    header = struct.pack(f"{order}BB5H", 2, 80, len(labels), 3, 101, last, 0) + floats(scale)
    header += struct.pack(f"{order}2H", blocks + 2, 1) + floats(rate)
    Path(name).write_bytes(header.ljust(512, b"\0") + parameters + data + bytes(-len(data) % 512))
    return Path(name)
