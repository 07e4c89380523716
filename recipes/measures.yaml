# A linear model of a gait lab's measures: the baseline that a network has to beat.
# --data is a manifest or a data set's folder. With none, it trains on simulated walks.
seed: 0
model:
  name: gait-measures
  head: linear
data:
  name: auto
declining: {error_rate: 0.05}  # a few dozen people cannot show a much lower one
protocol:
  name: kfold
  out_of_fold: true
trainer:
  batch_size: 1024
