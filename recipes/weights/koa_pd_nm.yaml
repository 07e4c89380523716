# Needs --data with KOA-PD-NM's tables of poses: see docs/architecture.md.
extends: koa_pd_nm
data:
  views: [openpose, mediapipe]
card:
  data: >-
    KOA-PD-NM (Kour, Gupta and Arora 2020, doi:10.17632/44pfnysy89.1): OpenPose's and MediaPipe's
    poses of 34 people with knee osteoarthritis, 11 with Parkinson's and 20 with neither, filmed
    from the side in one study.
  terms: >-
    For research. The set is said by some to be CC BY 4.0 and by one to be for research only, so
    gaitzoo's MIT licence does not speak for these weights.
  limits: >-
    It diagnoses nobody, and is no medical device. It saw only 11 people with Parkinson's, and often
    takes it for osteoarthritis. The healthy controls were younger than the patients, so age alone
    may look like illness. Any other disorder may be given one of these names.
