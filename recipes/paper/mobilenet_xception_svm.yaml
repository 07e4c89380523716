# The paper's backbones on whole colour frames, each view on its own, split 50/50 by walk.
seed: 0
model: {name: mobilenet-xception-svm, backbones: [mobilenetv1_100, legacy_xception], head: rbf}
data: {name: casia-b, source: videos}
input: {kind: frames, crop: false, most: 60}
mirror: false
balance_classes: false
protocol: {name: holdout, test: 0.5, per_view: true, refit: true}
trainer: {batch_size: 256}
