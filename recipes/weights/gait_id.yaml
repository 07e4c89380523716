# Needs --data with KinectGait's walks: see docs/architecture.md.
extends: identity
data: {demo: false}
input:
  # All of a Kinect's 20, and the middles of the hips and of the shoulders.
  joints: [pelvis, chest, spine_base, spine_mid, neck, head, left_shoulder, right_shoulder,
           left_elbow, right_elbow, left_wrist, right_wrist, left_hand, right_hand, left_hip,
           right_hip, left_knee, right_knee, left_ankle, right_ankle, left_foot, right_foot]
card:
  data: >-
    KinectGait (Andersson and Araujo, AAAI 2015): 410 walks of 82 people before a Kinect v1.
  terms: >-
    The set asks to be cited and states no licence, so gaitzoo's MIT licence does not speak for these
    weights.
  limits: >-
    Embeddings are biometric data: enroll people only with their consent. It has been tested only on
    walks that each person made in one session, and not across days or clothes. Do not rely on it for security.
