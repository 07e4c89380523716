# For a dozen people or more: fine-tunes gait-tcn.multilab, and cross-validates by subject.
# --data is a manifest or a data set's folder. With none, it trains on simulated walks.
seed: 0
model:
  name: gait-tcn
  augmentation: 0.4  # a study has one tracker, so it needs less of the others' faults
weights: gait-tcn.multilab
data:
  name: auto
declining: {error_rate: 0.05}  # a few dozen people cannot show a much lower one
protocol:
  name: kfold
  out_of_fold: true
pretraining:
  reconstruction: 1  # so that a few labels do not wipe out what the weights know
optimizer:
  lr: 5.0e-3
  weight_decay: 1
trainer:
  draws: 1920  # the same steps at any size, and as many of a small group as of a large one
  max_epochs: 5
  batch_size: 48
