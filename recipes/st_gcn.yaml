# ST-GCN at its published size: the papers' baseline. With no --data, it trains on simulated walks.
seed: 0
model:
  name: st-gcn
data:
  name: gist
input:
  stride: 40  # windows that hardly overlap, as each costs thirty times gait-tcn's
protocol:
  out_of_fold: true
optimizer:
  lr: 2.0e-3
trainer:
  max_epochs: 3
  batch_size: 32
  least_batches: 40
  precision: auto
