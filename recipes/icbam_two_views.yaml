# ICBAM-FACN on 3D skeletons, drawn as silhouettes from the side and from the front.
# With no --data, it trains on simulated walks.
extends: icbam_gist
input:
  views: [side, front]  # sideways sway shows only from the front
  size: 64
trainer:
  max_epochs: 8
