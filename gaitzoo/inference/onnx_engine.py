"""Running an exported network, with no torch."""

import numpy as np

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.parallel import WORKERS
from gaitzoo.inference.batches import SampleOutputs
from gaitzoo.recordings import Array

NEEDS_ONNX = "Exports need ONNX: pip install onnx onnxruntime onnxscript"


class OnnxEngine:
    """Runs an ONNX graph, given as its bytes, on a batch of samples."""

    def __init__(self, graph: bytes) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise GaitzooError(NEEDS_ONNX) from None
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Left to choose, it pins its threads, at times to the caller's own core: half the speed.
        options.intra_op_num_threads = WORKERS
        # Idle threads would otherwise spin on, on the cores that are reading the next file.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, samples: Array) -> SampleOutputs:
        return SampleOutputs(*self.session.run(None, {"samples": samples.astype(np.float32)}))
