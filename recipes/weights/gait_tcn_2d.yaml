# Needs --data GIST, which it sees from the side, by the joints that every pose estimator has.
extends: gait_tcn.yaml
input:
  dimensions: 2
  joints: [pelvis, chest, left_shoulder, right_shoulder, left_hip, right_hip,
           left_knee, right_knee, left_ankle, right_ankle]
domains: {poses: [2D]}  # docs/results.md has both errors there
card:
  limits: >-
    For walks filmed from the side. It was trained on projected Kinect joints, so it declines most
    of a pose estimator's walks. The gaits were acted by ten healthy people; no patient was seen,
    and a real patient may be given the name of the nearest acted gait. "Normal" does not mean
    healthy: it gives that answer to most patients whose disorder is mild. This is no medical device.
