"""Finding, checking and downloading BlazePose's networks. Downloads come from loopback alone."""

import hashlib
import io
import os
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.vision.poses import model_files
from gaitzoo.vision.poses.model_files import Published, blazepose_networks, needs_download

PIP_LINE = "pip download --no-deps --python-version 3.12 mediapipe==0.10.21"
DETECTOR, LANDMARKS = b"\0\0\0\0TFL3" + b"detector" * 50, b"\0\0\0\0TFL3" + b"landmarks" * 90
IN_WHEEL = {"pose_detection.tflite": DETECTOR, "pose_landmark_full.tflite": LANDMARKS}
# The published .task file's networks are not byte for byte the wheel's.
IN_TASK = {
    "pose_detector.tflite": DETECTOR + b"1",
    "pose_landmarks_detector.tflite": LANDMARKS + b"1",
}
WHEEL_NAME = "mediapipe-0.10.21-py3-none-any.whl"


def zipped(members, folder="", method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(folder + name), content, method)
    return buffer.getvalue()


def published(name, content):
    return Published(name, len(content), hashlib.sha256(content).hexdigest())


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def write(files):
    Path("model").mkdir()
    for name, content in files.items():
        Path("model", name).write_bytes(content)
    return Path("model", *files) if len(files) == 1 else Path("model")


def refusal(model=None):
    with pytest.raises(GaitzooError) as caught:
        blazepose_networks(model)
    assert not isinstance(caught.value, RecordingError)  # which would be said for each recording
    return str(caught.value)


TASK = zipped(IN_TASK)
WHEEL = zipped(IN_WHEEL, "mediapipe/modules/", zipfile.ZIP_DEFLATED)


@pytest.fixture
def small(monkeypatch, tmp_path):
    """Small stand-ins are the published files, and the cache is empty."""
    monkeypatch.setenv("GAITZOO_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("GAITZOO_POSE_MODEL", raising=False)
    monkeypatch.setattr(model_files, "TASK", published("pose_landmarker_full.task", TASK))
    networks = tuple(published(*pair) for pair in IN_WHEEL.items())
    monkeypatch.setattr(model_files, "WHEEL_NETWORKS", networks)


@pytest.fixture
def server(small, monkeypatch):
    """A server on loopback, whose `answer(handler)` a test may replace."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            own.requests += 1
            with suppress(ConnectionError):
                own.answer(self)

        def send(self, content, length=None):
            self.send_response(200)
            self.send_header("Content-Length", str(length or len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    own = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    own.requests, own.answer = 0, lambda handler: handler.send(TASK)
    threading.Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("GAITZOO_POSE_MODEL_URL", f"http://127.0.0.1:{own.server_port}/full.task")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield own
    own.shutdown()
    own.server_close()


@pytest.mark.parametrize(
    "files, expected",
    [
        ({"any name.task": TASK}, IN_TASK),
        ({WHEEL_NAME: WHEEL}, IN_WHEEL),
        (IN_WHEEL, IN_WHEEL),
        ({WHEEL_NAME: WHEEL, "numpy-2.whl": b"", "pose_landmarker_lite.task": b""}, IN_WHEEL),
        ({"hand_landmarker.task": b"", "my_pose.task": TASK, "._my_pose.task": b""}, IN_TASK),
    ],
)
def test_each_form_gives_the_two_networks(small, files, expected, capsys, monkeypatch):
    model = write(files)
    assert blazepose_networks(model) == tuple(expected.values())
    monkeypatch.setenv("GAITZOO_POSE_MODEL", str(model))
    assert blazepose_networks(None) == tuple(expected.values())
    assert not needs_download() and not capsys.readouterr().err


def test_the_option_wins_over_the_variable(small, monkeypatch):
    monkeypatch.setenv("GAITZOO_POSE_MODEL", "absent.task")
    assert blazepose_networks(write(IN_WHEEL)) == (DETECTOR, LANDMARKS)
    assert "absent.task does not exist" in refusal()


def test_another_variant_is_used_and_said_once(small, capsys):
    lite = IN_TASK | {"pose_landmarks_detector.tflite": LANDMARKS[:99]}
    model = write({"pose_landmarker_lite.task": zipped(lite)})
    assert blazepose_networks(model) == blazepose_networks(model) == tuple(lite.values())
    assert capsys.readouterr().err.count("another variant") == 1


ALTERED = IN_WHEEL | {"pose_landmark_full.tflite": flipped(LANDMARKS, 100)}


@pytest.mark.parametrize(
    "files, cause",
    [
        ({}, "holds no pose model"),
        ({"pose_detection.tflite": DETECTOR}, "BlazePose has two"),
        ({"a.task": TASK, "b.task": TASK}, "several pose models"),
        ({"a.task": b""}, "is damaged"),
        ({"a.task": TASK[:-200]}, "is damaged"),
        ({"a.task": flipped(TASK, 200)}, "Bad CRC"),
        ({"a.task": zipped(IN_TASK, method=zipfile.ZIP_BZIP2)}, "unusual compression"),
        ({"a.task": zipped(dict.fromkeys(IN_TASK, b"<html>"))}, "no TFLite network"),
        ({"a.task": zipped({"hand_detector.tflite": DETECTOR})}, "another kind of model"),
        ({"a.task": zipped(dict(zip(IN_TASK, ALTERED.values(), strict=True)))}, "altered"),
        ({WHEEL_NAME: zipped(ALTERED)}, "altered"),
        (ALTERED, "altered"),
        (IN_WHEEL | {"pose_detection.tflite": DETECTOR[:-1]}, "altered"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(small, files, cause):
    assert cause in refusal(write(files))


def test_what_is_unzipped_is_bounded(small, monkeypatch):
    monkeypatch.setattr(model_files, "MAX_NETWORK_BYTES", 2**20)
    swollen = IN_TASK | {"pose_detector.tflite": DETECTOR + bytes(2**20)}
    model = write({"a.task": zipped(swollen, method=zipfile.ZIP_DEFLATED)})
    assert "over the limit of 1 MB" in refusal(model)


def test_a_download_is_announced_once_and_checked_on_later_use(server, capsys):
    assert needs_download() and server.requests == 0
    assert blazepose_networks() == blazepose_networks() == tuple(IN_TASK.values())
    said = capsys.readouterr().err
    assert said.count("Downloading") == 1 and os.environ["GAITZOO_POSE_MODEL_URL"] in said
    assert not needs_download()

    (kept,) = Path("cache").rglob("*.task")
    kept.write_bytes(zipped(IN_TASK | {"pose_detector.tflite": DETECTOR + b"2"}))  # sound CRCs
    assert "altered" in refusal()
    assert server.requests == 1


def endless(handler):
    handler.send(b"", 2**40)
    while True:
        handler.wfile.write(bytes(2**16))


def dripping(handler):
    handler.send(b"", len(TASK))
    for byte in TASK:
        handler.wfile.write(bytes([byte]))
        time.sleep(0.01)


@pytest.mark.parametrize(
    "answer, cause",
    [
        (lambda handler: handler.send_error(404), "404"),
        (lambda handler: handler.send(flipped(TASK, 200)), "checksum"),
        (lambda handler: handler.send(TASK[:200], len(TASK)), "cut short"),
        (lambda handler: handler.wfile.write(b"no HTTP\n"), "cannot be downloaded"),
        (lambda handler: time.sleep(2), "timed out"),
        (endless, "checksum"),
        (dripping, "not finished"),
    ],
)
def test_a_failed_download_keeps_nothing_and_gives_the_other_way(
    server, answer, cause, monkeypatch
):
    monkeypatch.setattr(model_files, "SILENT_SECONDS", 0.5 if cause == "timed out" else 20)
    monkeypatch.setattr(model_files, "DOWNLOAD_SECONDS", 0.2 if answer is dripping else 20)
    server.answer = answer
    message = refusal()
    assert cause in message and PIP_LINE in message and "--pose-model" in message
    assert [path for path in Path("cache").rglob("*.*") if path.suffix != ".lock"] == []


def test_two_processes_download_once(server):
    def slowly(handler):
        time.sleep(1)
        handler.send(TASK)

    server.answer = slowly
    program = (
        "from gaitzoo.vision.poses import model_files as files\n"
        f"files.TASK = files.{model_files.TASK!r}\n"
        "print(len(files.blazepose_networks()[0]))"
    )
    command = [sys.executable, "-c", program]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [int(each.communicate(timeout=60)[0]) for each in both] == [len(DETECTOR) + 1] * 2
    assert server.requests == 1


def test_the_tests_own_address_is_a_file_that_does_not_exist(small):
    assert os.environ["GAITZOO_POSE_MODEL_URL"].startswith("file:")
    assert "no-download-in-tests" in refusal()


def test_the_real_networks_are_the_published_ones(pose_model, capsys):
    model_files._read_once.cache_clear()
    detector, landmarks = blazepose_networks(pose_model)
    assert detector[4:8] == landmarks[4:8] == b"TFL3" and len(detector) < len(landmarks)
    assert not capsys.readouterr().err
