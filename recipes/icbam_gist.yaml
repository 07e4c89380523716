# ICBAM-FACN on skeletons drawn as side-view silhouettes. With no --data, on simulated walks.
seed: 0
model:
  name: icbam-facn
  stage: 3  # early features keep the geometry that tells gaits apart
  hidden: 96
  augmented_copies: 4
  average_mirror: true
data:
  name: gist
input:
  template: stack
  size: 128
  span: walk
protocol:
  out_of_fold: true
optimizer:
  lr: 2.0e-3
trainer:
  max_epochs: 4
  batch_size: 64
  least_batches: 40
