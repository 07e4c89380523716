# Needs --data GIST.
extends: gaf_skeleton
data: {demo: false}
protocol: loso
healthy: [normal]
card:
  data: >-
    The GIST pathological gait set (Jun et al., IEEE Access 8, 2020): 7,200 Kinect v2 files of
    10 people.
  terms: GIST states no licence, so gaitzoo's MIT licence does not speak for these weights.
  limits: >-
    It declines trackers other than Kinect v2's 25 joints. The gaits were acted by ten healthy
    people; no patient was seen. This is no medical device.
