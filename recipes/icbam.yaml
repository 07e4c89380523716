# ICBAM-FACN on fused energy images. With no --data, it trains on simulated walks.
seed: 0
model:
  name: icbam-facn
  augmented_copies: 2
data:
  name: gait-ist
input:
  template: fei
  size: 224
  overlap: true
optimizer:
  lr: 1.0e-3
trainer:
  max_epochs: 15
  batch_size: 32
  least_batches: 6
