"""Outside implementations of ONNX. Each maps a model and its inputs to its outputs."""

import bench  # noqa: F401 (it turns ONNX Runtime's telemetry off, so it must come first)

# isort: split
import onnxruntime
from onnx.reference import ReferenceEvaluator


def onnx_runtime(model, inputs):
    """With its graph rewrites off, which leaves it less to get wrong."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3  # Errors only.
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, _by_name(model, inputs))


def onnx_reference(model, inputs):
    """The standard's own NumPy code, for what ONNX Runtime refuses or gets wrong."""
    return ReferenceEvaluator(model).run(None, _by_name(model, inputs))


def _by_name(model, inputs):
    return {value.name: array for value, array in zip(model.graph.input, inputs, strict=True)}
