# An embedding of people's silhouettes, under CASIA-B's protocol. With no --data, on simulated walks.
extends: identity
model:
  name: icbam-facn
  stage: 3  # early features keep the outline's geometry
  hidden: 0  # a dense layer would learn a few people by heart
  augmented_copies: 2
data:
  name: casia-b
input:
  template: gei
  size: 64
  overlap: true
protocol:
  name: gallery-probe
optimizer:
  lr: 1.0e-3
trainer:
  max_epochs: 2
  draws: 0
  least_batches: 20
