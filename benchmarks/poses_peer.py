"""MediaPipe's usual loop over OpenCV's frames. It runs in the peer's own environment.

    python poses_peer.py OUT.npz VIDEO...

For each video it saves (frames, 33, 2) pixels under the file's stem, with NaN for nobody.
"""

import sys
from pathlib import Path

import cv2
import mediapipe as mp
import numpy as np


def poses_in(path: str) -> np.ndarray:
    video, poses = cv2.VideoCapture(path), []
    with mp.solutions.pose.Pose() as estimator:
        while True:
            has_frame, picture = video.read()
            if not has_frame:
                return np.array(poses)
            height, width = picture.shape[:2]
            found = estimator.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).pose_landmarks
            if found:
                poses.append([(point.x * width, point.y * height) for point in found.landmark])
            else:
                poses.append(np.full((33, 2), np.nan))


if __name__ == "__main__":
    np.savez(sys.argv[1], **{Path(path).stem: poses_in(path) for path in sys.argv[2:]})
