"""Running a TFLite network with OpenVINO, whose telemetry is never loaded."""

import os
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import xxhash

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic, cache_folder, fingerprint
from gaitzoo.recordings import Array

Shape = tuple[int, ...]

# Importing OpenVINO imports this converter if it can, and the converter reports that to Intel.
# Nothing else in OpenVINO loads the telemetry package.
REPORTING_MODULE = "openvino.tools.ovc"
PRECISION_VARIABLE = "GAITZOO_POSE_PRECISION"
SETTINGS = {
    "INFERENCE_NUM_THREADS": 1,  # a small network gains little from more, and decoding needs a core
    "ENABLE_CPU_PINNING": False,  # or else every process would take the same core
}
NOT_INSTALLED = "Poses from video need the pose extra: pip install openvino"
DIGEST_BYTES = 8  # at the start of a compiled network's file
_IMPORTING = threading.Lock()


class Network:
    """A network that takes one RGB picture. It is compiled when first run, and kept on disk.

    Several threads may run it at once.

    Args:
        tflite: The contents of its file.
        darkest: The input value that it expects for black. White is 1.
        outputs: The shapes of the outputs that are wanted. The others are not computed.
    """

    def __init__(self, tflite: bytes, darkest: float, outputs: Sequence[Shape]) -> None:
        self.tflite, self.darkest, self.outputs = tflite, darkest, outputs
        self._compiled: Any = None
        self._loading = threading.Lock()
        self._this_thread = threading.local()

    def __call__(self, picture: Array) -> list[Array]:
        """The outputs for a picture (H, W, 3) of uint8, without their batch axis.

        Raises:
            GaitzooError: If OpenVINO is not installed, or the file is not such a network.
        """
        if not hasattr(self._this_thread, "request"):
            self.prepare()
            self._this_thread.request = self._compiled.create_infer_request()
        request = self._this_thread.request
        request.get_input_tensor().data[0] = picture
        request.infer(share_outputs=True)
        return [tensor.data[0].copy() for tensor in request.output_tensors]

    def prepare(self) -> None:
        """Load it now, which takes as long as some twenty runs."""
        with self._loading:
            self._compiled = self._compiled or self._load()

    def _load(self) -> Any:
        """Compile it, unless that was done before for this processor."""
        openvino, core = import_openvino(), _core()
        settings = {**SETTINGS, "INFERENCE_PRECISION_HINT": precision()}
        runtime = (openvino.__version__, core.get_property("CPU", "FULL_DEVICE_NAME"), settings)
        key = fingerprint(
            xxhash.xxh3_128_hexdigest(self.tflite), self.darkest, self.outputs, runtime
        )
        path = cache_folder() / "compiled" / f"{key}.blob"
        with suppress(OSError, RuntimeError):
            kept = path.read_bytes()
            digest, blob = kept[:DIGEST_BYTES], kept[DIGEST_BYTES:]
            if digest == xxhash.xxh3_64_digest(blob):  # OpenVINO would run damaged weights
                return core.import_model(blob, "CPU", settings)
        compiled = core.compile_model(self._read(), "CPU", settings)
        blob = compiled.export_model().getvalue()
        with suppress(OSError), atomic(path) as unfinished:  # a full disk only costs time
            unfinished.write_bytes(xxhash.xxh3_64_digest(blob) + blob)
        return compiled

    def _read(self) -> Any:
        """The network with only the wanted outputs, in their order, and taking bytes."""
        openvino = import_openvino()
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Path(folder, "network.tflite")  # OpenVINO reads this format only from a file
            path.write_bytes(self.tflite)
            try:
                whole = _core().read_model(path)
                by_shape = {tuple(result.shape)[1:]: result for result in whole.get_results()}
                wanted = [by_shape[shape] for shape in self.outputs]
            except RuntimeError, KeyError:
                raise GaitzooError(
                    "The pose model is damaged, or is not BlazePose (see --pose-model)."
                ) from None
        steps = openvino.preprocess.PrePostProcessor(openvino.Model(wanted, whole.get_parameters()))
        scale = 255 / (1 - self.darkest)
        steps.input().tensor().set_element_type(openvino.Type.u8)
        scaling = steps.input().preprocess().convert_element_type(openvino.Type.f32)
        scaling.mean(-self.darkest * scale).scale(scale)
        return steps.build()


def precision() -> str:
    """`bf16` where the processor has it, unless `GAITZOO_POSE_PRECISION` is `f32`; else `f32`.

    Raises:
        GaitzooError: If the variable is neither.
    """
    wanted = os.environ.get(PRECISION_VARIABLE) or "bf16"
    if wanted not in ("bf16", "f32"):
        raise GaitzooError(f"{PRECISION_VARIABLE} must be bf16 or f32, not '{wanted}'.")
    return wanted if "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"


def check_runtime() -> None:
    """Say what to install if OpenVINO is absent, without the time that importing it takes."""
    if find_spec("openvino") is None:
        raise GaitzooError(NOT_INSTALLED)


def import_openvino() -> Any:
    """Import OpenVINO without the part that sends usage data.

    Raises:
        GaitzooError: If it is not installed.
    """
    with _IMPORTING:
        if sys.modules.get("openvino"):
            return sys.modules["openvino"]
        sys.modules[REPORTING_MODULE] = None  # type: ignore[assignment]  # makes its import fail
        try:
            import openvino
        except ImportError:
            raise GaitzooError(NOT_INSTALLED) from None
        finally:
            del sys.modules[REPORTING_MODULE]
        return openvino


@cache
def _core() -> Any:
    return import_openvino().Core()
