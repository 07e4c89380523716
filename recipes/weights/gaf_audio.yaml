# Needs --data with a manifest of ESC-10 and ESC-50's footsteps, in their official folds.
extends: gaf_audio
data: {demo: false}
declining: {error_rate: 0.02}  # at 1%, it would decline most clips
protocol: folds
card:
  data: >-
    ESC-10 (400 clips) and 36 footstep clips of ESC-50 (Piczak, ACM Multimedia 2015). The clips are
    by Freesound's users, each credited at https://github.com/karolpiczak/ESC-50.
  terms: >-
    Non-commercial use only: ESC-50 is CC BY-NC, and ESC-10 CC BY. gaitzoo's MIT licence does not
    speak for these weights.
  limits: It tells footsteps from ten other sounds. It does not tell one gait from another.
