# Needs --data GIST.
extends: gait_tcn
model: {width: 160}
data: {demo: false}
protocol: loso
healthy: [normal]
# docs/results.md has both errors for each of these.
domains: {travel: [in place], length: [brief], body: [legs alone]}
declining:
  floors: {length: 0.99}  # with less, one cycle of a real patient is often called normal
card:
  data: >-
    The GIST pathological gait set (Jun et al., IEEE Access 8, 2020): 7,200 Kinect v2 files of
    10 people.
  terms: GIST states no licence, so gaitzoo's MIT licence does not speak for these weights.
  limits: >-
    The gaits were acted by ten healthy people; no patient was seen. "Normal" does not mean
    healthy: it gives that answer to most patients whose disorder is mild. This is no medical device.
