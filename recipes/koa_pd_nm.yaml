# Healthy, knee osteoarthritis and Parkinson's, from the side. --data is KOA-PD-NM's videos or poses.
extends: gait_tcn
data:
  name: koa-pd-nm
  demo: false
input:
  dimensions: 2
  # With the arms, which help a little to tell Parkinson's from osteoarthritis.
  joints: [pelvis, chest, head, left_shoulder, right_shoulder, left_elbow, right_elbow, left_wrist,
           right_wrist, left_hip, right_hip, left_knee, right_knee, left_ankle, right_ankle]
healthy: [healthy]
declining: {error_rate: 0.05}  # its 65 people cannot show a much lower one
protocol: kfold
optimizer:
  weight_decay: 3  # or it learns the few people with Parkinson's by heart
trainer:
  draws: 6400
  max_epochs: 4
  batch_size: 64
