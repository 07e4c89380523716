# Boosted CNNs on Gramian fields of sound features. With no --data, it trains on simulated footsteps.
seed: 0
model:
  name: gaf-adaboost-audio
  members: 3
  row_step: 5
input:
  noisy_copies: 2  # or any sound in an ordinary room is taken for rain
data:
  name: manifest
protocol:
  out_of_fold: true
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 24  # shared among the members
  batch_size: 64
  least_batches: 10
