# Boosted BiGRU and BiLSTM networks on Gramian fields of gait-cycle features.
# With no --data, it trains on simulated walks.
seed: 0
model:
  name: gaf-adaboost-skeleton
  members: 3
  layers: 1
  row_step: 11  # every row holds the whole series, so a few are enough
data:
  name: gist
input:
  cutoff: 4
  marks: strikes
protocol:
  out_of_fold: true
optimizer:
  lr: 6.0e-3
trainer:
  max_epochs: 9  # shared among the members
  batch_size: 128
  least_batches: 40
