"""Running a network's ONNX graph, with no torch."""

import numpy as np

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.parallel import WORKERS
from gaitzoo.inference.batches import SampleOutputs
from gaitzoo.recordings import Array

NEEDS_ONNX = "Exports need ONNX: pip install onnx onnxruntime onnxscript"


class OnnxEngine:
    """Runs an ONNX graph on a batch of samples.

    Args:
        graph: Its bytes.
        weights: Those that it names and does not hold.
    """

    def __init__(self, graph: bytes, weights: dict[str, Array] | None = None) -> None:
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
        # The session reads them in place, so they must live as long as it does.
        self._weights = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(values)
            for name, values in (weights or {}).items()
        }
        if self._weights:
            options.add_external_initializers(list(self._weights), list(self._weights.values()))
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, samples: Array) -> SampleOutputs:
        return SampleOutputs(*self.session.run(None, {"samples": samples.astype(np.float32)}))
