"""The bundles that ship with gaitzoo. Their entry points name these folders."""

from pathlib import Path

_HERE = Path(__file__).parent

FP_GCN_GIST = _HERE / "fp-gcn.gist"
GAIT_ID_KINECT = _HERE / "gait-id.kinect"
GAIT_TCN_GIST = _HERE / "gait-tcn.gist"
GAIT_TCN_GIST_2D = _HERE / "gait-tcn.gist-2d"
GAIT_TCN_KOA_PD_NM = _HERE / "gait-tcn.koa-pd-nm"
GAIT_TCN_MULTILAB = _HERE / "gait-tcn.multilab"
ICBAM_FACN_GIST = _HERE / "icbam-facn.gist"
GAF_SKELETON_GIST = _HERE / "gaf-adaboost-skeleton.gist"
GAF_AUDIO_FOOTSTEPS = _HERE / "gaf-adaboost-audio.footsteps"

EVENT_TIMERS = _HERE / "events"  # the networks behind `measure`, which are no bundles
