# A lab's own marker labels, in a C3D or TRC file. Labels that are known already need no line.
markers:
  R1: right_asis
  L1: left_asis
  SP: sacrum
  R2: right_knee_lateral
  L2: left_knee_lateral
  R3: right_ankle_lateral
  L3: left_ankle_lateral
  R4: RHEE  # a name from any known set will do
  L4: LHEE
  R5: right_toe
  L5: left_toe
  RKNE: null  # in this lab these are not on the knee, so they are ignored
  LKNE: null
