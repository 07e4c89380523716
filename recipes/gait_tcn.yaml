# Our own small temporal CNN. With no --data, it trains on simulated walks.
seed: 0
model:
  name: gait-tcn
data:
  name: gist
input:
  blanks: true  # so that it takes a tracker with no head, feet or trunk, and a trial of one cycle
  mend: true
  cleaning: {shortest_stretch: 0.75}
  bouts: {shortest_bout: 0.8}
protocol:
  out_of_fold: true
optimizer:
  lr: 4.0e-3
trainer:
  max_epochs: 5
  batch_size: 128
  least_batches: 40
  precision: auto
