# Identifies people from energy images. With no --data, it trains on simulated walks.
# MobileNetV2 and ResNet-18 stand in for the paper's two backbones: see paper/ for those.
seed: 0
model:
  name: mobilenet-xception-svm
  backbones: [mobilenetv2_100.ra_in1k, resnet18.a1_in1k]
  head: linear
data:
  name: casia-b
input:
  template: gei
  overlap: true
protocol:
  name: holdout
  test: 0.5
trainer:
  batch_size: 256
