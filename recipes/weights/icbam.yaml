# Needs --data GIST.
extends: icbam_gist
data: {demo: false}
protocol: loso
card:
  data: >-
    The GIST pathological gait set (Jun et al., IEEE Access 8, 2020): 7,200 Kinect v2 files of
    10 people.
  terms: GIST states no licence, so gaitzoo's MIT licence does not speak for these weights.
  limits: >-
    For walks seen from the side. It was trained on drawn silhouettes only, so it names a pathology
    in a filmed walk only when very sure, and will decline or miss many.
    The gaits were acted by ten healthy people; no patient was seen. This is no medical device.
