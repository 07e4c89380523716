# The paper's settings and its 8:1:1 split, which puts the same people on both sides.
seed: 0
model: {name: fp-gcn, augmentation: 0}
data: gist
input:
  joints: [pelvis, chest, head, left_shoulder, right_shoulder, left_elbow, right_elbow,
           left_wrist, right_wrist, left_hip, right_hip, left_knee, right_knee,
           left_ankle, right_ankle, left_foot, right_foot]
mirror: false
balance_classes: false
protocol: {name: random, test: 0.1, validation: 0.111}
optimizer: {name: sgd, lr: 1.0e-4, weight_decay: 0, schedule: constant, label_smoothing: 0.1}
trainer: {max_epochs: 200, batch_size: 64}
