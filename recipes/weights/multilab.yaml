# Needs --data with the folder of all seven sets: see docs/architecture.md.
extends: multilab
card:
  data: >-
    8,123 labelled walks from seven public sets: GIST (Jun et al. 2020), KinectGait (Andersson and
    Araujo 2015), CMU's motion capture, KOA-PD-NM (Kour, Gupta and Arora 2020), older adults
    (Rueangsirarak et al. 2018), C3D and TRC walks from 14 sources, and David Jaehrling's side views.
    Most are GIST's acted walks, so read the scores that are means over labs.
  terms: >-
    For research. Several of the sets state no licence, and KOA-PD-NM is said by some to be for
    research only, so gaitzoo's MIT licence does not speak for these weights.
  limits: >-
    It diagnoses nobody, and is no medical device. "Typical" does not mean healthy: it misses mild
    disorders that leave the pace and the steps as they were. It saw 87 patients, most of them old,
    and its healthy walkers were mostly young, so a healthy person who walks slowly may be called
    atypical. In a lab that it has not seen, it errs more and declines over half of the walks.
