"""Running an exported network, with no torch."""

import numpy as np

from gaitzoo.errors import GaitzooError
from gaitzoo.recordings import Array
from gaitzoo.zoo.predictor import batch_size_for

NEEDS_ONNX = "Exports need ONNX: pip install onnx onnxruntime onnxscript"


class OnnxEngine:
    """Samples to (logits, embeddings)."""

    def __init__(self, graph: bytes) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise GaitzooError(NEEDS_ONNX) from None
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, samples: Array) -> tuple[Array, Array]:
        size = batch_size_for(samples.shape[1:])
        batches = (
            samples[at : at + size].astype(np.float32) for at in range(0, len(samples), size)
        )
        outputs = [self.session.run(None, {"samples": batch}) for batch in batches]
        logits, embeddings = (np.concatenate(part) for part in zip(*outputs, strict=True))
        return logits, embeddings
