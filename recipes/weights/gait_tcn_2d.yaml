# Needs --data GIST, which it sees from the side, by the joints that every pose estimator has.
extends: gait_tcn.yaml
input:
  dimensions: 2
  joints: [pelvis, chest, left_shoulder, right_shoulder, left_hip, right_hip,
           left_knee, right_knee, left_ankle, right_ankle]
card:
  limits: >-
    For walks filmed from the side. It was trained on projected Kinect joints, and has met no real
    pose estimator's output. The gaits were acted by ten healthy people; no patient was seen.
    This is no medical device.
