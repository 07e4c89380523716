# Typical against atypical gait, from many labs at once. --data is the folder that holds these sets.
extends: gait_tcn
model:
  variation: 0.3  # slow, short steps are the commonest sign of illness
input:
  takes_2d: true
  frames: 24  # 1.6 s, so that a trial of one cycle looks much like any other walk
  stride: 6
healthy: [typical]
pretraining:
  impaired_share: 0.4  # so that every lab and sensor shows both classes
  own_labels: 1
  reconstruction: 1
# Some patients walk as the healthy do. A rate that shut those out would decline most walks.
declining: {error_rate: 0.08}
protocol: kfold
trainer:
  draws: 25600
  max_epochs: 10
data:
  name: mix
  demo: false
  sets:
    gist:
      name: gist
      labels:
        normal: typical
        antalgic: atypical
        lurch: atypical
        steppage: atypical
        stiff_legged: atypical
        trendelenburg: atypical
    kinect-v1-people:
      labels: typical
    cmu-walks:
      labels: typical
    koa-pd-nm:
      name: koa-pd-nm
      views: [openpose, mediapipe]
      labels: {healthy: typical, knee_osteoarthritis: atypical, parkinsons: atypical}
    older-adults:
      labels:
        healthy: typical
        joint_problem: atypical
        muscle_weakness: atypical
        neurological: atypical
    mocap:
      root: mocap/walks.csv
      label: population
      labels:
        healthy: typical
        cp: atypical  # cerebral palsy
        jia: atypical  # juvenile idiopathic arthritis
        knee_implant: atypical
        pd: atypical  # Parkinson's
        torsion: atypical
        unknown: null
    pose-events:
      name: files
      pattern: '(?P<view>\w+)/(?P<recording>(?P<subject>P\d+)_\w+)\.csv'
      labels: typical
      reading: {fps: 60}
