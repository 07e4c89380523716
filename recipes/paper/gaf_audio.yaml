# The paper's ensemble on whole fields, and its 3:1 split.
seed: 0
model: {name: gaf-adaboost-audio, members: 15, filters: 32}
data: manifest
balance_classes: false
protocol: {name: random, test: 0.25}
trainer: {max_epochs: 120, batch_size: 64}
