# ICBAM-FACN on 3D skeletons, drawn as silhouettes from the side and from the front. With no --data,
# on simulated walks. For the side alone, which 2D poses need, add --set 'input.views=[side]'.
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
  views: [side, front]  # sideways sway shows only from the front
  size: 64
  span: walk
protocol:
  out_of_fold: true
optimizer:
  lr: 2.0e-3
trainer:
  max_epochs: 8
  batch_size: 64
  least_batches: 40
