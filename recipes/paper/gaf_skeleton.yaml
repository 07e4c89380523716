# The paper's sizes, filter and 3:1 split, which puts the same people on both sides.
seed: 0
model: {name: gaf-adaboost-skeleton, members: 15, hidden: 64, layers: 2}
data: gist
input: {cutoff: 2, phases: 10}
mirror: false
balance_classes: false
protocol: {name: random, test: 0.25}
trainer: {max_epochs: 75, batch_size: 64}
