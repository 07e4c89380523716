# The paper's settings and its 8:1:1 split, which puts the same people on both sides.
seed: 0
model: {name: fp-gcn, augmentation: 0}
data: gist
input:
  # All 25 of the Kinect v2. A line holds each of the paper's five parts.
  joints: [
    spine_base, spine_mid, spine_shoulder, neck, head,
    left_shoulder, left_elbow, left_wrist, left_hand, left_handtip, left_thumb,
    right_shoulder, right_elbow, right_wrist, right_hand, right_handtip, right_thumb,
    left_hip, left_knee, left_ankle, left_foot,
    right_hip, right_knee, right_ankle, right_foot,
  ]
mirror: false
balance_classes: false
protocol: {name: random, test: 0.1, validation: 0.111}
optimizer: {name: sgd, lr: 1.0e-4, weight_decay: 0, schedule: constant, label_smoothing: 0.1}
trainer: {max_epochs: 200, batch_size: 64}
