# Needs --data GIST.
extends: icbam_gist
data: {demo: false}
protocol: loso
healthy: [normal]
declining: {error_rate: 0.005}  # at 1%, it calls some gaits that it never saw normal
card:
  data: >-
    The GIST pathological gait set (Jun et al., IEEE Access 8, 2020): 7,200 Kinect v2 files of
    10 people.
  terms: GIST states no licence, so gaitzoo's MIT licence does not speak for these weights.
  limits: >-
    It was trained on silhouettes drawn from Kinect v2 skeletons. It declines filmed ones and
    other trackers: for those, fine-tune it on your own. The gaits were acted by ten healthy people; no patient was seen.
    This is no medical device.
