# An embedding of people's 3D skeletons, for `gaitzoo enroll`. It is tested on people that it never saw.
# --data is a manifest with the columns path and subject. With none, it trains on simulated walks.
seed: 0
model:
  name: gait-id
target: identity
data:
  name: auto
mirror: false  # being lopsided is part of who someone is
protocol:
  name: kfold
  folds: 2  # so that the tested galleries are as large as they can be
  out_of_fold: true
optimizer:
  lr: 3.0e-3
  weight_decay: 0.01
trainer:
  draws: 12800
  max_epochs: 5
  batch_size: 128
