# The simple baseline for sound: frozen ImageNet features of log-mel pictures, and an SVM.
# With no --data, it trains on simulated footsteps.
seed: 0
model:
  name: mobilenet-xception-svm
  backbones: [mobilenetv2_100.ra_in1k, resnet18.a1_in1k]
  head: rbf
data:
  name: manifest
input:
  kind: log-mel
protocol:
  out_of_fold: true
  refit: true
trainer:
  batch_size: 256
