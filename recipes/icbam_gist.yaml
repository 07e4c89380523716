# ICBAM-FACN on skeletons drawn as side-view silhouettes. With no --data, on simulated walks.
seed: 0
model:
  name: icbam-facn
data:
  name: gist
input:
  template: stack
  size: 128
  span: walk
optimizer:
  lr: 2.0e-3
trainer:
  max_epochs: 4
  batch_size: 64
