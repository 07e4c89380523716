# The paper's settings and split. Its random split puts the same people on both sides.
seed: 0
model: icbam-facn
data: gait-ist
input: {template: fei, size: 224}
mirror: false
balance_classes: false
protocol: {name: random, test: 0.2, refit: true}
optimizer: {name: adam, lr: 1.0e-4, weight_decay: 0, schedule: constant, label_smoothing: 0}
trainer: {max_epochs: 100, batch_size: 32}
